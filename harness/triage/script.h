#pragma once

#include "lanes/lane_spec.h"
#include "results/report.h"

namespace attest {

/// Throws InputError if the case's inputs are too large for a script.
void require_exportable(const std::string& id);

/// Whether an export may overwrite the file: it is empty, or an earlier export.
bool is_exported_script(const Path& path);

/// A Python program that runs the cases in order on the lane's kernel, with their exact inputs, and exits 1 if the last
/// is beyond its bound. `seen` is attest's result for that one. Throws InputError if no script can state them.
std::string standalone_script(const Strings& ids, const Lane& lane, const Result& seen, const LaneSpec& spec);

/// If not empty, why the script's simpler check may miss that failure.
std::string script_caveat(const Result& seen);

}  // namespace attest
