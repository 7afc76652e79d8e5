#include "cli/shortcuts.h"

#include "report/json.h"
#include "text/format.h"

namespace attest {

std::vector<Option> ShortcutFlags::options() {
  return {
      {"--reuse-passes", &reuse_passes, "REPORT",
       "Outputs whose bits passed there pass without the oracle; kernels still run"},
      {"--oracle", &oracle, "auto|cpu|gpu", "Where the reference is computed (default: auto, a GPU for large cases)"}};
}

std::optional<KnownPasses> ShortcutFlags::read_passes(bool is_resuming) const {
  // A run that reuses its own --out has put that report aside.
  if (reuse_passes.empty() || (is_resuming && !exists(report_path(reuse_passes)))) return std::nullopt;
  return KnownPasses(read_report(reuse_passes));
}

std::unique_ptr<GpuOracle> ShortcutFlags::start_gpu_oracle(const std::vector<PlannedCase>& plan,
                                                           const std::string& device) const {
  const auto choice = enum_from<OracleChoice>(lowercase(trimmed(oracle)));
  if (!choice) throw InputError(formatted("--oracle must be auto, cpu or gpu, found '{}'", oracle));
  auto started = GpuOracle::for_plan(plan, *choice, device);
  if (choice == OracleChoice::gpu && !started->why_absent().empty()) {
    throw std::runtime_error(
        formatted("there is no GPU oracle: {}\n`tools/gpu build` makes it where python3 has a GPU build of torch.",
                  started->why_absent()));
  }
  return started;
}

std::string describe_shortcuts(const Report& report, const std::optional<KnownPasses>& known_passes) {
  std::string text = report.run.gpu_oracle.empty() ? "" : printable(report.run.gpu_oracle) + "\n";
  if (!known_passes) return text;
  if (known_passes->empty())
    return text + "The report of --reuse-passes has no pass with a pass_key, so none was reused.\n";
  return text + formatted("Passes reused: {} of {}.\n",
                          std::ranges::count(report.results, Shortcut::earlier_pass, &Result::judged_by),
                          std::ranges::count(report.results, Outcome::pass, &Result::outcome));
}

}  // namespace attest
