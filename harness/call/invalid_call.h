#pragma once

#include "call/request.h"

namespace attest {

struct InvalidCall {
  Request request;
  std::string fault;  ///< Such as "v has more rows than k".
};

/// The call of a case that sets `invalid`, which a kernel must refuse.
InvalidCall make_invalid_call(Problem problem, const Strings& features);

}  // namespace attest
