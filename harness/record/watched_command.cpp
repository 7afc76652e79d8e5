#include "record/watched_command.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "base/format.h"
#include "system/program.h"

namespace attest {
namespace {

std::atomic<pid_t> watched_process = 0;

// A terminal's signals have no sender, and reach the command by themselves.
void pass_on(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_pid != 0 && watched_process != 0) kill(watched_process, signal);
}

// The calls so far are worth writing down however the command ends. A server ends only by a signal.
void outlive_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

int run_watched(Strings command, const Path& hook, const Path& folder) {
  const std::string search_path = environment_variable("PYTHONPATH");
  setenv("PYTHONPATH", (hook.string() + (search_path.empty() ? "" : ":" + search_path)).c_str(), 1);
  setenv("ATTEST_RECORDING", folder.c_str(), 1);
  outlive_signals();
  pid_t process = 0;
  if (const int error =
          posix_spawnp(&process, command[0].c_str(), nullptr, nullptr, pointers_to(command).data(), environ))
    throw InputError(printable(formatted("cannot run {}: {}", command[0], std::strerror(error))));
  watched_process = process;
  int status = 0;
  waitpid(process, &status, 0);
  watched_process = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace attest
