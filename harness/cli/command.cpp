#include "cli/command.h"

#include "report/annotations.h"

namespace attest {

void print(const std::string& text, std::FILE* stream) {
  static const bool is_a_workflow = std::getenv("GITHUB_ACTIONS") != nullptr;
  const std::string defused = is_a_workflow ? without_workflow_commands(text) : "";
  const std::string& shown = is_a_workflow ? defused : text;
  std::fwrite(shown.data(), 1, shown.size(), stream);
}

}  // namespace attest
