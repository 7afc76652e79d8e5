#include "worker/keeper.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "protocol/forking.h"
#include "protocol/messages.h"

namespace attest {
namespace {

[[noreturn]] void become_worker(char** command) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  close(lifeline_descriptor);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // When memory runs out, lose the case and not the run.
  execvp(command[0], command);
  std::fprintf(stderr, "cannot run %s: %s\n", command[0], std::strerror(errno));
  _exit(127);
}

void kill_children() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid <= 0) continue;
    std::string stat;  // "pid (name) S parent ..."
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    const size_t parent = stat.rfind(") ");
    if (parent != std::string::npos && std::strtol(stat.c_str() + parent + 3, nullptr, 10) == getpid())
      kill(pid, SIGKILL);
  }
}

// Returns the worker's wait status.
int wait_for_end(pid_t worker, int signals) {
  int status = 0;
  for (bool asked_to_stop = false;;) {
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == worker) return status;
    }
    if (asked_to_stop) break;
    pollfd watched[] = {{lifeline_descriptor, POLLIN, 0}, {signals, POLLIN, 0}};
    poll(watched, 2, -1);
    signalfd_siginfo signal{.ssi_signo = SIGCHLD};
    asked_to_stop =
        watched[0].revents != 0 || (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD);
  }
  kill(worker, SIGKILL);
  waitpid(worker, &status, 0);
  return status;
}

// Returns the signals that it has blocked.
sigset_t become_keeper() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const rlimit no_core_files{0, 0};  // A suite can crash a kernel hundreds of times.
  setrlimit(RLIMIT_CORE, &no_core_files);
  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&watched, number);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  return watched;
}

}  // namespace

void keep_worker(char** command) {
  become_keeper();
  const pid_t worker = fork();
  if (worker < 0) _exit(127);
  if (worker == 0) become_worker(command);
  keep_child(worker);
}

void keep_child(int worker) {
  const sigset_t watched = become_keeper();
  close(channel_descriptor);
  close(arena_descriptor);
  const int status = wait_for_end(worker, signalfd(-1, &watched, SFD_NONBLOCK));

  // Orphans become this process's children, one generation at a time.
  kill(-worker, SIGKILL);
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    kill_children();
    usleep(1000);
  }
  send(lifeline_descriptor, &status, sizeof status, MSG_NOSIGNAL);
  if (WIFSIGNALED(status)) {
    sigprocmask(SIG_UNBLOCK, &watched, nullptr);
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

}  // namespace attest
