#include "cli/shortcuts.h"

#include "base/format.h"
#include "results/json.h"

namespace attest {
namespace {

OracleChoice parse_choice(const std::string& word) {
  if (const auto choice = enum_from<OracleChoice>(lowercase(trimmed(word)))) return *choice;
  throw InputError(formatted("--oracle must be auto, cpu or gpu, found '{}'", word));
}

}  // namespace

std::vector<Option> ShortcutFlags::options() {
  return {
      {"--reuse-passes", &reuse_passes, "REPORT",
       "Outputs whose bits passed there pass without the oracle; kernels still run"},
      {"--oracle", &oracle, "auto|cpu|gpu", "Where the reference is computed (default: auto, a GPU for large cases)"}};
}

std::optional<KnownPasses> ShortcutFlags::read_passes() const {
  if (reuse_passes.empty()) return std::nullopt;
  Report report = read_earlier_report(reuse_passes);
  if (parse_choice(oracle) == OracleChoice::cpu)
    std::erase_if(report.results, [](const Result& result) { return result.rests_on_gpu_oracle(); });
  return KnownPasses(std::move(report));
}

std::unique_ptr<GpuOracle> ShortcutFlags::start_gpu_oracle(const std::vector<PlannedCase>& plan,
                                                           const LaneOptions& lanes) const {
  const OracleChoice choice = parse_choice(oracle);
  auto started = GpuOracle::for_plan(plan, choice, lanes);
  if (choice == OracleChoice::gpu && !started->why_absent().empty()) {
    throw std::runtime_error(
        formatted("there is no GPU oracle: {}\nIt needs a GPU build of torch in the interpreter (--python). "
                  "ATTEST_GPU_ORACLE, if set, replaces it.",
                  started->why_absent()));
  }
  return started;
}

std::string describe_shortcuts(const Report& report, const std::optional<KnownPasses>& known_passes) {
  std::string text = report.run.gpu_oracle.empty() ? "" : printable(report.run.gpu_oracle) + "\n";
  if (!known_passes) return text;
  if (known_passes->empty()) return text + "The report of --reuse-passes has no pass that can be reused.\n";
  return text +
         formatted("Reused {} of this run's {}.\n",
                   std::ranges::count(report.results, Shortcut::earlier_pass, &Result::judged_by),
                   counted(std::ranges::count(report.results, Outcome::pass, &Result::outcome), "passing result"));
}

}  // namespace attest
