#pragma once

namespace attest {

constexpr const char* keeper_flag = "--keep-worker";

/// The body of `attest --keep-worker COMMAND...`, which stands between the harness and a worker. When the worker or
/// the lifeline ends, it kills every process that the worker started, daemons included, and then ends as the worker
/// did.
[[noreturn]] void keep_worker(char** command);
/// The same for a worker that a fork server has made its child.
[[noreturn]] void keep_child(int worker);

}  // namespace attest
