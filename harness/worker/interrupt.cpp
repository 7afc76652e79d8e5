#include "worker/interrupt.h"

#include <atomic>
#include <csignal>
#include <utility>

namespace attest {
namespace {

std::atomic<int> caught_signal;  // A signal handler can reach nothing but a global.

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  struct sigaction before{};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // Respect nohup.
  // A closed pipe or a file size limit must be an error to handle, not the end of the run.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

void Deadline::check() const {
  if (caught_signal != 0) throw Interrupted();
  if (seconds_since(start_) > seconds_) throw Interrupted("the --budget ran out");
}

std::string interrupt_signal() { return caught_signal == 0 ? "" : signal_name(caught_signal); }

std::string signal_name(int number) {
  // Fork servers stop during exit, when a static map may be gone already.
  static constexpr std::pair<int, const char*> names[] = {
      {SIGABRT, "SIGABRT"}, {SIGALRM, "SIGALRM"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"}, {SIGQUIT, "SIGQUIT"},
      {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},   {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}, {SIGXCPU, "SIGXCPU"}};
  for (const auto& [known, name] : names) {
    if (known == number) return name;
  }
  return "signal " + std::to_string(number);
}

}  // namespace attest
