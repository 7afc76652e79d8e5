#include "suites/suite_command.h"

#include "base/file.h"
#include "base/format.h"
#include "base/secrets.h"
#include "protocol/arena.h"

namespace attest {

std::string SuiteCommand::run(const Strings& more, const Environment& environment) const {
  deadline_.check();
  const Path log = scratch() / "output";
  write_file_atomically(log, "");
  // The shell holds the channel, whose end says that the command has ended.
  Strings command = {"/bin/sh", "-c", R"("$@" >"$0" 2>&1 3>&- 4>&-; exit)", log};
  for (const Strings* part : {&words_, &more}) command.insert(command.end(), part->begin(), part->end());
  const Arena unused;
  Process process(command, environment, unused.descriptor(), /*echo=*/false);
  std::string line;
  process.receive(line, timeout_, deadline_);
  process.stop(0);
  return read_bytes(log);
}

void SuiteCommand::complain(const std::string& message, const std::string& output) const {
  const Strings lines = last_lines(trimmed(redacted(output)), 15);
  throw InputError(printable(formatted("{}. {} printed:\n  {}", message, words_.front(), joined(lines, "\n  "))));
}

}  // namespace attest
