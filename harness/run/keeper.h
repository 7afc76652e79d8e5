#pragma once

namespace attest {

constexpr const char* keeper_flag = "--keep-worker";
/// A pipe whose other end only the harness holds, so that it ends when the harness does, however that dies.
constexpr int lifeline_descriptor = 5;

/// The body of `attest --keep-worker COMMAND...`, which stands between the harness and a worker. When the worker or
/// the lifeline ends, it kills every process that the worker started, daemons included, and then ends as the worker
/// did.
[[noreturn]] void keep_worker(char** command);

}  // namespace attest
