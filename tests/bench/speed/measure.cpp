#include "measure.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/format.h"
#include "system/program.h"

namespace attest {
namespace {

// The proportional set sizes of all descendants, so that a shared page counts once.
double bytes_of_descendants() {
  std::multimap<long, long> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    if (const size_t name_end = stat.rfind(") "); name_end != std::string::npos && stat[0] <= '9')
      children.emplace(std::strtol(&stat[name_end + 3], nullptr, 10), std::strtol(stat.c_str(), nullptr, 10));
  }
  std::vector<long> family = {getpid()};
  for (size_t i = 0; i < family.size(); ++i) {
    for (auto [child, end] = children.equal_range(family[i]); child != end; ++child) {
      if (std::ranges::count(family, child->second) == 0) family.push_back(child->second);
    }
  }
  double bytes = 0;
  for (size_t i = 1; i < family.size(); ++i) {
    std::ifstream sums(formatted("/proc/{}/smaps_rollup", family[i]));
    for (std::string word; sums >> word;) {
      if (double kibibytes = 0; word == "Pss:" && sums >> kibibytes) bytes += kibibytes * 1024;
    }
  }
  return bytes;
}

Contestant timed(Contestant run) {
  ProgramOutput output;
  run.seconds = seconds_of([&] { output = run_program(run.command); });
  if (output.status != 0) throw std::runtime_error(run.label + " failed:\n" + output.out + output.err);
  if (run.stages_of) run.stages = run.stages_of(output.out);
  return run;
}

Contestant sampled(const Contestant& contestant) {
  double peak = 0;
  std::jthread sampler([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      try {
        peak = std::max(peak, bytes_of_descendants());
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a process ended while it was read.
      }
    }
  });
  Contestant run = timed(contestant);
  sampler = {};
  run.peak_bytes = peak;
  return run;
}

}  // namespace

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void race(const std::vector<Contestant*>& contestants, int timed_rounds, bool warms_up) {
  for (Contestant* contestant : contestants) {
    if (warms_up) *contestant = sampled(*contestant);
  }
  std::map<Contestant*, std::vector<Contestant>> runs;
  for (int round = 0; round < timed_rounds; ++round) {
    for (Contestant* contestant : contestants) runs[contestant].push_back(timed(*contestant));
  }
  for (Contestant* contestant : contestants) {
    std::vector<Contestant>& own = runs[contestant];
    std::ranges::sort(own, {}, &Contestant::seconds);
    *contestant = own[own.size() / 2];
    Strings stages;
    for (const auto& [name, seconds] : contestant->stages) stages.push_back(formatted("{} {:.2f}", name, seconds));
    std::printf("  %-24s %7.2f s (%.2f to %.2f) %9s  %s\n", contestant->label.c_str(), contestant->seconds,
                own.front().seconds, own.back().seconds,
                warms_up ? formatted("{:.0f} MB", contestant->peak_bytes / 1e6).c_str() : "",
                joined(stages, ", ").c_str());
  }
}

void print_verdict(const std::string& measure, double figure, bool is_floor, double target) {
  std::printf("%-52s %7.2f  %s: %s %g\n", measure.c_str(), figure,
              (is_floor ? figure >= target : figure <= target) ? "met" : "MISSED", is_floor ? "at least" : "at most",
              target);
  std::fflush(stdout);
}

}  // namespace attest
