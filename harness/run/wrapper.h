#pragma once

#include "model/result.h"
#include "run/process.h"

namespace attest {

/// What the tool of --wrap said about the process that ran one case.
struct WrappedRun {
  Strings start_up;  ///< Its lines before the first call, which are not the case's doing.
  Strings lines;
  std::optional<Exit> exit;  ///< Unless the worker crashed or hung.
};

/// Makes a finding the outcome. If the tool could not check the process, the case has not run.
void apply_findings(const WrappedRun& run, Result& result);

}  // namespace attest
