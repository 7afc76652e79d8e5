#pragma once

#include <memory>
#include <set>

#include "model/domain.h"
#include "plan/carriers.h"

namespace attest {

/// What a lane made of a probe. It `raised` an assertion or another clean error. A crash or a bad access is a `fault`.
/// If a rule skips it or knows its error, it is `excused`, and says nothing of the domain.
BOOST_DEFINE_ENUM_CLASS(Reaction, answered, refused, raised, fault, excused);

struct Reception {
  Reaction reaction = Reaction::answered;
  std::string words;
  bool fell_back = false;  ///< It was answered by torch's own attention.
};

/// Learns a lane's domain. It finds one small call that the lane answers, the base, and then changes one thing at a
/// time. It asks only what it is asked, and nothing twice.
class Survey {
 public:
  using Ask = std::function<Reception(const Case&)>;
  /// The lane takes only cases that meet all of `supports`. If it `compiles`, each new model costs it seconds.
  Survey(Ask ask, std::vector<Condition> supports, bool compiles = false)
      : ask_(std::move(ask)), supports_(std::move(supports)), compiles_(compiles) {}

  /// If not, nothing is known of the lane, and the methods below must not be called.
  bool finds_a_base();

  /// Of the lane's calls in that format, whose types and sizes may differ. Null if it takes none.
  Survey* in_format(Format format);
  /// For a format that it does not take.
  std::string refusal_of(Format format);

  // Each says why the lane does not take that, or nothing.
  std::string refusal_of(DType type);
  std::string refusal_of(DType type, HeadSizes sizes);
  std::string refusal_of(HeadCounts heads);
  std::string refusal_of_pages(int64_t page_size);
  std::string refusal_of_carriers(const Case& c);
  /// Of its features and layouts.
  std::string refusal_of_features(const Case& c);
  std::string unmet_supports(const Case& c) const;

  /// The usual head sizes that it takes in that type, or else the rare ones.
  const std::vector<HeadSizes>& sizes_in(DType type);
  /// Of the part of the domain where a wrapper runs its own kernel. Null unless some probes so far fell back to torch,
  /// and some did not.
  Survey* of_own_kernel();
  const std::vector<Condition>& supports() const { return supports_; }
  bool compiles() const { return compiles_; }
  /// The small call that the lane answered.
  const Case& base() const { return *base_; }
  const Domain& domain() const { return domain_; }

 private:
  const Reception& receive(const Case& probe);
  bool searches(const std::vector<Case>& candidates);
  bool is_listed(const std::string& parameter) const;
  std::string refusal_in(const Case& probe, const Trait& trait, bool is_declared);
  /// A probe of that type that the lane takes.
  const std::optional<Case>& base_in(DType type);
  std::string refusal_of_setting(const Parameter& parameter, const Case& c);
  std::string refusal_of_cache(const Case& c);
  std::string refusal_of_step(const Case& c);

  Ask ask_;
  std::vector<Condition> supports_;
  bool compiles_;
  bool has_searched_ = false;
  int faults_ = 0;  ///< In the search for a base.
  std::optional<Case> base_;
  std::map<Format, std::unique_ptr<Survey>> formats_;
  Domain domain_;
  std::set<bool> fallbacks_seen_;
  std::unique_ptr<Survey> of_own_kernel_;
  std::map<std::string, Reception> receptions_;  ///< By the probe's id.
  std::map<DType, std::optional<Case>> bases_;
  std::map<DType, std::vector<HeadSizes>> sizes_;
  std::map<std::string, std::string> refusals_;  ///< By what was asked.
};

}  // namespace attest
