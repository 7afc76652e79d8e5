#pragma once

#include <stdexcept>
#include <string>

namespace attest {

/// From now on SIGINT, SIGTERM and SIGHUP ask the run to stop, so that it can still write its report.
void catch_interrupts();

/// Such as "SIGTERM"; empty if there was none.
std::string interrupt_signal();

std::string signal_name(int number);

/// Thrown out of a wait for a worker.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted by " + interrupt_signal()) {}
};

}  // namespace attest
