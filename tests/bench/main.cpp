// Times the program on generated data, and prints one line for each measure. tools/bench runs it.
#include <chrono>
#include <random>

#include "base/format.h"
#include "history.h"
#include "results/json.h"
#include "support/checks.h"
#include "support/simulated.h"
#include "system/program.h"
#include "system/scratch.h"

namespace attest {
namespace {

void time_command(const std::string& label, Strings arguments) {
  arguments.insert(arguments.begin(), build_path("bin/attest"));
  std::vector<double> seconds;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const ProgramOutput output = run_program(arguments);
    if (output.status > 1) throw std::runtime_error(output.err);
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  std::printf("%-60s %6.2f s (median of 5)\n", label.c_str(), seconds[2]);
}

void rules() {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a benchmark must repeat.
  Strings ids = suite_ids("nightly");
  ids.resize(25'000);
  const std::vector<Lane> lanes = {simulated_lane("rocm", "gfx942", true), simulated_lane("rocm", "gfx1101", false),
                                   simulated_lane("cuda", "sm80", true), simulated_lane("cuda", "sm90", true)};
  Report report =
      simulate(ids, lanes, [&](auto&, auto&) { return random() % 20 == 0 ? Outcome::mismatch : Outcome::pass; });
  const auto real = [&] { return std::generate_canonical<double, 53>(random); };
  for (Result& result : report.results) {
    result.checks = {
        {"out", real(), real(), real(), real(), real(), real(), {}, Element{{0, 1, 2, 3}, real(), real(), real()}}};
    result.seconds = real();
  }
  std::string text = "version: 1\nrules:\n";
  const Strings thirds = {"dtype in [f16, bf16]", "not caps.flash", "(causal != none or backward)",
                          "version.torch < \"2.15\""};
  for (int i = 0; i < 2000; ++i) {
    text += formatted(
        "  - id: r{}\n    when: arch == \"{}\" and q_len >= {} and kv_len % {} == {} and {}\n    expect: mismatch\n"
        "    sometimes: true\n    issue: generated/data#{}\n",
        i, lanes[i % 4].name, random() % 512, 2 + random() % 127, random() % 2, thirds[random() % 4], i + 1);
  }
  const ScratchFolder folder;
  const Path rules = folder.path() / "rules.yaml", results = folder.path() / "report.json";
  write_file_atomically(rules, text);
  write_file_atomically(results, to_json(report));
  time_command("judge: 2,000 generated rules, 100,000 generated results", {"judge", results, "--expectations", rules});
}

}  // namespace
}  // namespace attest

int main(int argc, char** argv) try {
  using namespace attest;
  const Strings arguments(argv + 1, argv + argc);
  for (const std::string& measure : arguments.empty() ? Strings{"rules", "history"} : arguments) {
    if (measure == "rules")
      rules();
    else if (measure == "history")
      time_history();
    else
      time_command("audit: " + Path(measure).filename().string(), {"audit", "--import", measure});
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
