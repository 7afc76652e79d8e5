#pragma once

#include "call/request.h"

namespace attest {

/// How one API wants a problem in memory. The oracle never sees it.
class Presentation {
 public:
  virtual ~Presentation() = default;

  /// How many calls the case takes, one after another.
  virtual size_t steps(const Case&) const { return 1; }

  /// One of them, for a worker that has these features.
  virtual Request encode(const Problem& problem, size_t step, const Strings& features) const = 0;

  /// Puts what the answered call gave into `outputs`, in the problem's own shapes. Returns a fault that only the
  /// presentation can see, such as a damaged cache.
  virtual std::optional<Judgement> decode(const Problem&, size_t /*step*/, const Request& answered,
                                          Outputs& outputs) const {
    outputs = answered.output_tensors();
    return std::nullopt;
  }

  /// Whether the outputs of its calls have the shapes of the problem's own.
  virtual bool keeps_shapes() const { return true; }

  /// The bytes of one copy of its tensors, at most. It is a double because sizes can overflow.
  virtual double size(const Case& c) const = 0;
};

const Presentation& presentation_of(const Case& c, const Strings& features);

}  // namespace attest
