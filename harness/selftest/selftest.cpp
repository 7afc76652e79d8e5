#include "selftest/selftest.h"

#include "base/format.h"
#include "model/case_id.h"
#include "protocol/json_fields.h"

namespace attest {
namespace {

Path program(const Installation& installation) { return installation.libexec() / "attest-mutants"; }

double error_of(const Result& result, const std::string& tensor) {
  const auto check = std::ranges::find(result.checks, tensor, &TensorCheck::tensor);
  return check == result.checks.end() ? HUGE_VAL : check->max_abs_error;
}

// In the order of peer_rules(). Each sees the same outputs as attest, and notices a NaN or a crash too.
std::array<bool, 4> peers_flag(const Result& result, DType dtype, const Result& math, const Result& naive) {
  if (result.checks.empty() || result.outcome == Outcome::nonfinite) {
    const bool plain =
        result.outcome == Outcome::nonfinite || result.outcome == Outcome::crash || result.outcome == Outcome::error ||
        (result.outcome == Outcome::mismatch && !result.compared);  // A wrong shape, not an unfair dropout mask.
    return {plain, plain, plain, plain};
  }
  const double tolerance = dtype == DType::bf16 ? 1e-1 : dtype == DType::f16 ? 1e-2 : 1e-4;
  constexpr double floor = 1e-5;  // Without one, a baseline that happens to be exact would flag everything.
  std::array<bool, 4> flags{};
  for (const TensorCheck& check : result.checks) {
    flags[0] |= check.max_abs_error > std::max(4 * error_of(math, check.tensor), floor);
    flags[1] |= check.max_abs_error > 2 * error_of(naive, check.tensor) + floor;
    flags[2] |= check.max_mixed_error > tolerance;
    flags[3] |= check.nmse > 5e-4 && check.max_abs_error > floor;
  }
  return flags;
}

}  // namespace

const Strings& peer_rules() {
  static const Strings names = {"PyTorch", "FlashAttention", "allclose", "NMSE"};
  return names;
}

std::vector<Specimen> list_specimens(const Installation& installation) {
  const Arena unused;
  Process lister({program(installation), "--list"}, {}, unused.descriptor(), false);
  std::string line;
  if (lister.receive(line, 60, Deadline()) != Process::Event::line)
    throw std::runtime_error("no list of mutants: " + lister.take_stderr());
  std::vector<Specimen> specimens;
  for (const Json& entry : Json::parse(line))
    specimens.push_back({entry.at("name"), entry.at("description"), entry.at("sound"), entry.at("unmutated")});
  return specimens;
}

std::vector<LaneSpec> specimen_lanes(const std::vector<Specimen>& specimens, const Backends& backends) {
  LaneOptions options;
  for (const Specimen& specimen : specimens) {
    options.backends.push_back(
        formatted("{0}=exec:exec {1} {0}", specimen.name, shell_quoted(program(backends.installation).string())));
  }
  return resolve_lanes(options, backends);
}

void count_flags(std::vector<Specimen>& specimens, std::span<const Result> results) {
  for (size_t first = 0; first < results.size(); first += specimens.size()) {
    const auto of_case = results.subspan(first, specimens.size());
    const auto of = [&](std::string_view name) -> const Result& {
      return *std::ranges::find(of_case, name, &Result::lane);
    };
    const DType dtype = parse_case_id(of_case[0].case_id).dtype;
    const Result &math = of("math"), &naive = of("naive");
    for (size_t i = 0; i < specimens.size(); ++i) {
      Specimen& specimen = specimens[i];
      const Result& result = of_case[i];
      specimen.ran += result.compared || is_failure(result.outcome);
      specimen.missing += result.outcome == Outcome::not_run;
      if (is_failure(result.outcome) && ++specimen.flagged == 1) specimen.first_case = result.case_id;
      const auto flags = peers_flag(result, dtype, math, naive);
      const auto unmutated = peers_flag(of(specimen.unmutated), dtype, math, naive);
      for (size_t rule = 0; rule < flags.size(); ++rule) {
        // A rule that also flags the kernel without the fault has not caught the fault.
        specimen.flagged_by_peers[peer_rules()[rule]] += flags[rule] && (specimen.sound || !unmutated[rule]);
      }
    }
  }
}

}  // namespace attest
