#pragma once

#include "worker/worker.h"

// Scripts that repeat the very calls that attest makes, and hold the reference's values. Both throw InputError for a
// case that they cannot state.
namespace attest {

/// It calls a `python:` lane's function. `worker` is that lane's, and writes each call to `call_file`.
std::string function_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen, Worker& worker,
                            const Path& call_file);

/// It starts the lane's worker, which has these features, and needs only Python's standard library.
std::string worker_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen, const LaneSpec& spec,
                          const Strings& features);

/// As function_script(), for a function that takes the arrays of another library than torch.
std::string array_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen,
                         const std::string& library, Worker& worker, const Path& call_file);

}  // namespace attest
