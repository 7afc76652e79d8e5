#include "worker/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>

#include <csignal>

#include "protocol/forking.h"
#include "system/cgroup.h"
#include "system/program.h"
#include "worker/fork_server.h"
#include "worker/keeper.h"

namespace attest {
namespace {

constexpr size_t stderr_tail_bytes = 4000;
// A process stuck in a driver cannot be killed; the run goes on without waiting for it.
constexpr double unkillable_seconds = 20;

Strings merged_environment(const Environment& added) {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(split(*entry, '=').front())) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

// `descriptors[i]` becomes the child's descriptor i.
pid_t spawn_keeper(Strings command, const Environment& environment, const std::vector<int>& descriptors) {
  command.insert(command.begin(), {"attest", keeper_flag});
  Strings entries = merged_environment(environment);
  // Copies above the targets, so that no assignment overwrites the source of a later one.
  std::vector<Descriptor> copies;
  copies.reserve(descriptors.size());
  for (const int descriptor : descriptors) {
    copies.emplace_back(checked(fcntl(descriptor, F_DUPFD_CLOEXEC, lifeline_descriptor + 1), "cannot start a worker"));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < copies.size(); ++i)
    posix_spawn_file_actions_adddup2(&actions, copies[i].get(), static_cast<int>(i));
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  // In a session of its own, a worker does not get the terminal's Ctrl-C, which would look like a crash.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = -1;
  const int error = posix_spawn(&pid, "/proc/self/exe", &actions, &attributes, pointers_to(command).data(),
                                pointers_to(entries).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a worker");
  return pid;
}

std::pair<Descriptor, Descriptor> make_pipe() {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Programs write each line to a terminal at once. What they buffer for a pipe is lost when they crash.
std::pair<Descriptor, Descriptor> make_terminal_or_pipe() {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Descriptor ours(posix_openpt(flags));
  char name[64];
  if (ours.get() < 0 || unlockpt(ours.get()) != 0 || ptsname_r(ours.get(), name, sizeof name) != 0) return make_pipe();
  Descriptor theirs(open(name, flags));
  termios settings{};
  if (theirs.get() < 0 || tcgetattr(theirs.get(), &settings) != 0) return make_pipe();
  cfmakeraw(&settings);
  tcsetattr(theirs.get(), TCSANOW, &settings);
  return {std::move(ours), std::move(theirs)};
}

std::pair<Descriptor, Descriptor> make_sockets() {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

std::string Exit::describe() const {
  if (by_oom_killer) return "was ended by the OOM killer";
  if (!status) return "was killed by " + signal;
  const std::string exited = "exited with status " + std::to_string(*status);
  const bool is_a_signal = *status > 128 && *status <= 128 + SIGTERM;
  return is_a_signal ? exited + ", a shell's way to say " + signal_name(*status - 128) : exited;
}

Process::Process(const Strings& command, const Environment& environment, int arena, bool echo, bool transcribe,
                 std::shared_ptr<ForkServer> server)
    : server_(std::move(server)),
      oom_kills_when_asked_(own_control_groups().oom_kills()),
      oom_kills_survived_(oom_kills_when_asked_) {
  if (transcribe) tool_lines_.emplace();
  const Descriptor null(checked(open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null"));
  auto [our_socket, their_socket] = make_sockets();
  auto [our_stderr, their_stderr] = make_pipe();
  auto [our_lifeline, their_lifeline] = make_sockets();
  Descriptor echoed_stdout;
  if (echo && !transcribe) {
    auto [ours, theirs] = make_terminal_or_pipe();
    stdout_ = OutputReader(std::move(ours), echo);
    echoed_stdout = std::move(theirs);
  }
  const int their_stdout = transcribe ? their_stderr.get() : echo ? echoed_stdout.get() : null.get();
  const std::vector<int> theirs = {null.get(),         their_stdout, their_stderr.get(),
                                   their_socket.get(), arena,        their_lifeline.get()};
  if (!server_ || !server_->fork(theirs)) keeper_ = spawn_keeper(command, environment, theirs);
  channel_ = Channel(std::move(our_socket));
  stderr_ = OutputReader(std::move(our_stderr), echo);
  lifeline_ = std::move(our_lifeline);
}

void Process::send(const std::string& line) {
  oom_kills_when_asked_ = own_control_groups().oom_kills();
  channel_.send(line);
}

bool Process::send_descriptors(const std::vector<int>& descriptors) {
  return attest::send_descriptors(channel_.descriptor(), descriptors);
}

void Process::read_output() {
  stdout_.read_lines();
  keep_stderr(stderr_.read_lines());
}

void Process::keep_stderr(const std::string& text) {
  if (tool_lines_) tool_lines_->add(text);
  stderr_tail_ += text;
  if (stderr_tail_.size() > stderr_tail_bytes) stderr_tail_.erase(0, stderr_tail_.size() - stderr_tail_bytes);
}

Process::Event Process::receive(std::string& line, double seconds, const Deadline& deadline) {
  for (const auto start = Clock::now();;) {
    if (auto arrived = channel_.take_line()) {
      line = std::move(*arrived);
      oom_kills_survived_ = oom_kills_when_asked_;
      return Event::line;
    }
    pollfd watched[] = {
        {channel_.descriptor(), POLLIN, 0}, {stderr_.descriptor(), POLLIN, 0}, {stdout_.descriptor(), POLLIN, 0}};
    poll(watched, std::size(watched), 50);
    deadline.check();
    if (watched[1].revents != 0 || watched[2].revents != 0) read_output();
    if (watched[0].revents == 0 && seconds_since(start) > seconds) return Event::timed_out;
    if (watched[0].revents != 0 && !channel_.receive_more()) return Event::ended;
  }
}

void Process::hang_up() { shutdown(lifeline_.get(), SHUT_WR); }

Exit Process::stop(double grace) {
  if (lifeline_.get() < 0) return {};
  channel_ = Channel();
  int status = SIGKILL;  // If the keeper itself was killed, it sends none.
  for (const auto start = Clock::now(); seconds_since(start) < grace + unkillable_seconds;) {
    if (seconds_since(start) >= grace) hang_up();
    read_output();
    pollfd watched{lifeline_.get(), POLLIN, 0};
    if (poll(&watched, 1, 1) <= 0) continue;
    TEMP_FAILURE_RETRY(recv(lifeline_.get(), &status, sizeof status, MSG_WAITALL));
    if (keeper_ >= 0) waitpid(keeper_, &status, 0);
    break;
  }
  lifeline_ = Descriptor();
  stdout_.read_all();
  keep_stderr(stderr_.read_all());
  Exit exit = WIFSIGNALED(status) ? Exit{signal_name(WTERMSIG(status))} : Exit{"", WEXITSTATUS(status)};
  // A shell reports its child's signal as a status.
  const bool was_killed = exit.signal == "SIGKILL" || exit.status == 128 + SIGKILL;
  exit.by_oom_killer = was_killed && own_control_groups().oom_kills() > oom_kills_survived_;
  return exit;
}

Strings Process::take_tool_lines() {
  read_output();
  return tool_lines_ ? tool_lines_->take() : Strings();
}

std::string Process::take_stderr() {
  stdout_.read_lines();
  keep_stderr(stderr_.read_all());
  return std::exchange(stderr_tail_, {});
}

}  // namespace attest
