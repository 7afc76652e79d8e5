#include "cli/command.h"

#include "base/secrets.h"
#include "render/annotations.h"

namespace attest {

std::vector<Command> all_commands() {
  return {
      run_command(),          list_command(),           repro_command(),     triage_command(),    shrink_command(),
      hunt_command(),         record_command(),         diff_command(),      ingest_command(),    bisect_command(),
      explain_command(),      judge_command(),          audit_command(),     expect_command(),    expect_add_command(),
      expect_prune_command(), backends_command(),       doctor_command(),    selftest_command(),  parity_command(),
      merge_command(),        summary_command(),        dashboard_command(), history_command(),   history_add_command(),
      history_show_command(), history_forget_command(), init_command(),      completion_command()};
}

void print(const std::string& text, std::FILE* stream) {
  static const bool is_a_workflow = std::getenv("GITHUB_ACTIONS") != nullptr;
  const std::string shown = is_a_workflow ? without_workflow_commands(redacted(text)) : redacted(text);
  std::fwrite(shown.data(), 1, shown.size(), stream);
}

}  // namespace attest
