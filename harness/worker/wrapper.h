#pragma once

#include "model/result.h"
#include "worker/process.h"

namespace attest {

/// What the tool of --wrap said about the process that ran one case.
struct WrappedRun {
  Strings start_up;  ///< Its lines before the first call, which are not the case's doing.
  Strings lines;
  std::optional<Exit> exit;  ///< Unless the worker crashed or hung.
};

/// What takes the place of the case's `own` judgement: a finding, or `not_run` if the tool could not check the process.
std::optional<Judgement> tool_judgement(const WrappedRun& run, const Judgement& own);

}  // namespace attest
