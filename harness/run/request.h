#pragma once

#include "oracle/oracle.h"
#include "text/strings.h"

namespace attest {

/// One call of a kernel, before its tensors are placed in an arena.
struct Request {
  std::string op = "sdpa";
  Attributes attributes;
  std::map<std::string, Tensor> inputs;
  Outputs outputs;
  Strings route;  ///< How the problem was restated to fit the worker.
};

/// States the problem in the terms of a worker that has these features.
Request make_request(const Problem& problem, const Strings& features);

}  // namespace attest
