#include "history.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

#include "base/format.h"
#include "history/schema.h"
#include "history/store.h"
#include "model/case_id.h"
#include "model/hash.h"
#include "results/json.h"
#include "support/checks.h"
#include "support/simulated.h"
#include "system/program.h"
#include "system/scratch.h"

namespace attest {
namespace {

constexpr int nights = 90;
constexpr int lanes = 12;
constexpr int cases = 10'000;
constexpr int repeats = 5;

constexpr const char* rule_file = R"(version: 1
rules:
  - {id: known, when: head_dim > 128 and dtype == bf16, expect: mismatch, issue: generated/data#1}
  - {id: flaky, when: dtype == f16, expect: nonfinite, sometimes: true, issue: generated/data#2}
)";

double chance(std::initializer_list<int64_t> key) { return static_cast<double>(hash_of(key) >> 11) * 0x1p-53; }

// Known failures, refusals, flakes, drift, noise in every share, and on the last night a fault at a tile's edge.
void behave(Result& result, const Case& c, int row, int lane, int night) {
  const bool is_known = c.head_dim > 128 && c.dtype == DType::bf16;
  const bool flakes = c.dtype == DType::f16 && chance({row, lane, 1}) < 0.02 && chance({row, lane, night, 2}) < 0.1;
  const bool breaks = night == nights && lane < 4 && c.kv_len > 64 && c.kv_len % 64 == 1;
  if (lane % 3 == 0 && c.dtype == DType::f32) {
    result.outcome = Outcome::unsupported;
    result.message = "only 16-bit types";
    return;
  }
  result.compared = true;
  result.outcome = is_known || breaks ? Outcome::mismatch : flakes ? Outcome::nonfinite : Outcome::pass;
  const double drift = chance({row, lane, 3}) < 0.002 ? 0.4 * night / nights : 0;
  const double share = is_failure(result.outcome)
                           ? 2 + 100 * chance({row, lane, night})
                           : 0.5 * chance({row, lane}) + 0.02 * chance({row, lane, night}) + drift;
  for (const char* tensor : c.backward ? std::vector{"out", "dq", "dk", "dv"} : std::vector{"out"})
    result.checks.push_back({tensor,
                             share,
                             share / 3,
                             share / 7,
                             share / 1e3,
                             share / 2e3,
                             share / 1e6,
                             {},
                             Element{{0, 1, 2, 3}, share, share / 3, share / 9}});
  if (!is_failure(result.outcome)) return;
  result.message = formatted("out: {} elements are beyond the bound", row);
  result.verdict = breaks && !is_known ? Verdict::new_failure : Verdict::known;
  if (result.verdict == Verdict::known) result.rule = is_known ? "known" : "flaky";
}

void generate(const Path& folder) {
  const Strings all = suite_ids("nightly");
  Strings ids;
  std::vector<Case> parsed;
  parsed.reserve(cases);
  for (int row = 0; row < cases; ++row)
    parsed.push_back(parse_case_id(ids.emplace_back(all[row * all.size() / cases])));
  const Database database(folder / "earlier.db");
  prepare_history(database);
  for (int night = 1; night <= nights; ++night) {
    Report report{.run = {.started = simulated_night(night), .seconds = 600}};
    for (int lane = 0; lane < lanes; ++lane) {
      report.lanes.push_back(simulated_lane("cuda", formatted("sm{}", 80 + 10 * (lane / 3)), true));
      report.lanes.back().name = formatted("generated-{}", lane);
      for (int row = 0; row < cases; ++row)
        behave(report.results.emplace_back(joined_result(Identity{ids[row], report.lanes.back().name},
                                                         Judgement{Outcome::pass}, Ruling{Verdict::ok})),
               parsed[row], row, lane, night);
    }
    Stored stored;
    night < nights ? store_report(database, report, stored)
                   : write_file_atomically(folder / "tonight.json", to_json(report));
  }
  write_file_atomically(folder / "rules.yaml", rule_file);
}

// In a process of its own, so that the peak is its own. Returns that in bytes.
double run_apart(const std::function<void()>& work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    try {
      work();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "error: %s\n", error.what());
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) < 0 || status != 0) throw std::runtime_error("a step of the benchmark failed");
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

double megabytes_under(const Path& folder) {
  double bytes = 0;
  for (const Path& file : files_under(folder, {".js", ".css", ".html"})) bytes += static_cast<double>(file_size(file));
  return bytes / 1e6;
}

}  // namespace

void time_history() {
  const ScratchFolder scratch;
  const Path& folder = scratch.path();
  run_apart([&] { generate(folder); });
  std::vector<double> seconds;
  double peak = 0;
  for (int run = 0; run < repeats; ++run) {
    copy_file(folder / "earlier.db", folder / "history.db", std::filesystem::copy_options::overwrite_existing);
    const auto start = std::chrono::steady_clock::now();
    peak = std::max(peak, run_apart([&] {
                      const ProgramOutput output = run_program(
                          {build_path("bin/attest"), "dashboard", folder / "tonight.json", "--history",
                           folder / "history.db", "--expectations", folder / "rules.yaml", "--out", folder / "site"});
                      if (output.status != 0) throw std::runtime_error(output.err);
                    }));
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  std::printf("dashboard: night %d of %d lanes x %d generated cases: %.1f s (median of %d), at most %.0f MB\n", nights,
              lanes, cases, seconds[repeats / 2], repeats, peak / 1e6);
  std::printf("dashboard: the history takes %.0f MB, the site %.0f MB\n",
              static_cast<double>(file_size(folder / "history.db")) / 1e6, megabytes_under(folder / "site"));
  const ProgramOutput views = run_program(
      {build_path("deps/dashboard/bin/node"), source_path("reports/dashboard/tests/time_views.mjs"), folder / "site"});
  if (views.status != 0) throw std::runtime_error(views.err);
  std::fputs(views.out.c_str(), stdout);
}

}  // namespace attest
