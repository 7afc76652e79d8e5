#pragma once

#include "model/convention.h"
#include "oracle/compare.h"
#include "oracle/reference_cache.h"

namespace attest {

using Outputs = std::map<std::string, Tensor>;

/// The feature or edge of the case that the reference does not model, or nothing.
std::string unmodelled_part(const Case& c);

/// Judges any number of lanes' outputs for one problem, computing each reference once and only when needed.
class Oracle {
 public:
  /// With a cache, the problem must be as make_problem() gave it.
  explicit Oracle(const Problem& problem, ReferenceCache* cache = nullptr) : problem_(problem), cache_(cache) {}

  Judgement judge(const Outputs& outputs, const Precision& precision = {}, const Conventions& conventions = {});
  /// Whether the values would pass as that one output.
  bool accepts(const std::string& name, const Tensor& values, const Precision& precision = {});
  const Problem& problem() const { return problem_; }

  /// The reference without the coherent errors.
  const Reference& plain(const Precision& precision);

 private:
  const Reference& refined(const Precision& precision, const Tensor& out);

  const Problem& problem_;
  ReferenceCache* cache_;
  std::map<Precision, std::shared_ptr<const Reference>> plain_;
  Reference refined_;
  Precision refined_for_;
};

}  // namespace attest
