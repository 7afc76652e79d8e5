#include "suites/endings.h"

#include <algorithm>

namespace attest {
namespace {

// pytest-timeout's words, in either spelling, come first or in quotes after "failed on setup with".
bool names_a_timeout(const std::string& message) {
  const std::string line = lowercase(first_line(message));
  if (line == "timeout" || line.starts_with("timed out")) return true;
  const size_t quote = line.starts_with("failed on ") ? line.find('"') : std::string::npos;
  const std::string reason = quote == std::string::npos ? line : line.substr(quote + 1);
  return reason.starts_with("failed: timeout >") || reason.starts_with("failed: timeout (>");
}

// CTest has words for some signals, and gives the others as SIGTRAP or "Signal 40".
bool names_a_signal(const std::string& message) {
  static const Strings in_words = {"segfault",          "illegal",
                                   "numerical",         "interrupt",
                                   "bus error",         "subprocess aborted",
                                   "subprocess killed", "subprocess terminated"};
  const auto is_capital_or_digit = [](char c) { return (c >= 'A' && c <= 'Z') || is_digit(c); };
  if (message.starts_with("SIG") && std::ranges::all_of(message, is_capital_or_digit)) return true;
  if (message.starts_with("Signal ") && parse_number(message.substr(7))) return true;
  return contains(in_words, lowercase(message));
}

// Bazel gives 128 plus the signal, and reports its own timeout as SIGALRM. Its wrapper also notes that in the log.
std::optional<Outcome> outcome_under_bazel(std::string_view message, std::string_view log) {
  constexpr std::string_view prefix = "exited with error code ";
  constexpr int64_t first_signal = 128 + 1, alarm_signal = 128 + 14, last_signal = 128 + 64;
  if (!message.starts_with(prefix)) return std::nullopt;
  const auto code = parse_integer(message.substr(prefix.size()), first_signal, last_signal);
  if (code == alarm_signal || contains(log, "-- Test timed out at ")) return Outcome::timeout;
  if (code) return Outcome::crash;
  return std::nullopt;
}

}  // namespace

Outcome outcome_of_failure(bool is_error, std::string_view message, std::string_view log) {
  const std::string text(trimmed(message));
  if (const auto outcome = outcome_under_bazel(text, log)) return *outcome;
  if (names_a_timeout(text)) return Outcome::timeout;
  const bool lost_its_worker = contains(text, "worker '") && contains(text, "' crashed while running");
  if (lost_its_worker || names_a_signal(text)) return Outcome::crash;
  return is_error ? Outcome::error : Outcome::mismatch;
}

Outcome outcome_under_ctest(std::string_view status, std::string_view message) {
  // CTest lists as skipped whatever it did not start, but fails the run unless the test asked to be skipped.
  if (status == "notrun") return message.starts_with("SKIP_") ? Outcome::skipped : Outcome::not_run;
  if (message == "BAD_COMMAND") return Outcome::not_run;
  // Before 3.27, an exit status, a signal and a timeout all have an empty message, so this may be no mismatch.
  if (message.empty()) return Outcome::error;
  return outcome_of_failure(false, message, "");
}

}  // namespace attest
