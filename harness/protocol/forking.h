#pragma once

#include <vector>

// How the harness gets fresh workers from a program that has already loaded its libraries.
namespace attest {

/// If it is set, the program is to serve forks. It holds the path of the keeper's program.
constexpr const char* fork_server_variable = "ATTEST_FORK_SERVER";
constexpr const char* fork_server_ready = "ready to fork";
/// `KEEPER --keep-child PID` watches over a worker that is already its child.
constexpr const char* adopting_keeper_flag = "--keep-child";
/// A socket whose other end only the harness holds, so that it ends when the harness does, however that dies. The
/// keeper's last act is to send the worker's wait status on it.
constexpr int lifeline_descriptor = 5;

/// False if the other side is gone.
bool send_descriptors(int socket, const std::vector<int>& descriptors);

/// Call it first in main(), before any thread or GPU context exists. If the harness asks for forks, it returns once
/// in each new worker, and otherwise at once.
void serve_forks();

}  // namespace attest
