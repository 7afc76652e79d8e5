#pragma once

#include "system/scratch.h"
#include "worker/process.h"

namespace attest {

/// The user's command that runs a test suite. Nothing that it starts outlives a run.
class SuiteCommand {
 public:
  SuiteCommand(Strings words, double timeout, const Deadline& deadline)
      : words_(std::move(words)), timeout_(timeout), deadline_(deadline) {}

  const Strings& words() const { return words_; }
  const std::filesystem::path& scratch() const { return scratch_.path(); }

  /// Runs it with more arguments until it ends or times out, and returns all that it printed. Throws Interrupted.
  std::string run(const Strings& more, const Environment& environment) const;
  /// Throws InputError, with the end of what it printed.
  [[noreturn]] void complain(const std::string& message, const std::string& output) const;

 private:
  Strings words_;
  double timeout_;
  Deadline deadline_;
  ScratchFolder scratch_;
};

}  // namespace attest
