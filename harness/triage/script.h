#pragma once

#include "lanes/installation.h"
#include "results/report.h"

namespace attest {

/// Throws InputError if PyTorch's own signature cannot state the case, or if its inputs are too large for a script.
void require_exportable(const std::string& id);
/// Whether a Python program can call the lane's kernel.
bool is_exportable(const Lane& lane);

/// Whether an export may overwrite the file: it is empty, or an earlier export.
bool is_exported_script(const Path& path);

/// A PyTorch program that needs no attest. It runs the cases in order on the lane's kernel, with their exact inputs,
/// and exits 1 if the last is beyond its bound. `seen` is attest's result for that one.
std::string standalone_script(const Strings& ids, const Lane& lane, const Result& seen,
                              const Installation& installation);

/// If not empty, why the script's simpler check may miss that failure.
std::string script_caveat(const Result& seen);

}  // namespace attest
