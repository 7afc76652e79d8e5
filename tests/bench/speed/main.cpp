// attest_speed ATTEST PYTHON BASELINE BLAS MEASURE...: attest against the baseline script. tools/bench runs it.
#include "base/format.h"
#include "measure.h"
#include "model/hash.h"
#include "products.h"
#include "protocol/json_fields.h"
#include "results/json.h"
#include "system/scratch.h"

namespace attest {
namespace {

Json one_case(int batch, int heads, int q_len, int kv_len, const std::string& dtype, bool causal, bool backward) {
  return {{"batch", batch},
          {"q_heads", heads},
          {"q_len", q_len},
          {"kv_len", kv_len},
          {"head_dim", 64},
          {"dtype", dtype},
          {"causal", causal ? "top_left" : "none"},
          {"backward", backward}};
}

Json one_step(const std::string& sequences, int kv_heads) {
  return {{"seqs", sequences}, {"q_heads", 8},    {"kv_heads", kv_heads},    {"head_dim", 128},
          {"dtype", "bf16"},   {"page_size", 16}, {"causal", "bottom_right"}};
}

Json mixed_cases(const std::vector<int>& q_lens, const std::vector<int>& kv_lens, const Strings& dtypes, bool is_gpu) {
  Json cases = Json::array();
  for (const int q_len : q_lens) {
    for (const int kv_len : kv_lens) {
      for (const std::string& dtype : dtypes) {
        for (int flags = 0; flags < 4; ++flags) {
          // The GPU's flash kernel is causal only on a square.
          const bool causal = flags >= 2;
          Json added = one_case(2, 8, q_len, is_gpu && causal ? q_len : kv_len, dtype, causal, flags % 2 == 1);
          if (is_gpu) added["seed"] = cases.size();
          cases.push_back(added);
        }
      }
    }
  }
  return cases;
}

Json tiny_cases() {
  Json cases = Json::array();
  for (int i = 0; i < 2000; ++i) {
    // A step that is prime to 63² gives each pair of lengths once at most.
    const int pair = i * 1009 % (63 * 63);
    cases.push_back(one_case(1, 2, 1 + pair / 63, 1 + pair % 63, Strings{"f32", "f16", "bf16"}[i % 3], i / 3 % 2 == 1,
                             i / 6 % 2 == 1));
  }
  return cases;
}

// Batches of up to 24 sequences with contexts to 2,048: mostly decodes, with a draft or a prefill chunk now and then.
Json serving_steps(int64_t count) {
  Json steps = Json::array();
  for (int64_t step = 0; step < count; ++step) {
    Strings sequences;
    for (int64_t i = 0; i <= step % 24; ++i) {
      const uint64_t bits = hash_of({step, i});
      const uint64_t queries = bits % 8 == 0 ? 1 + (bits >> 8) % 256 : bits % 8 == 1 ? 4 : 1;
      sequences.push_back(formatted("{}/{}", queries, queries + (bits >> 24) % (2049 - queries)));
    }
    steps.push_back(one_step(joined(sequences, "+"), 2));
  }
  return steps;
}

struct Bench {
  std::string attest, python, baseline, blas;
  ScratchFolder folder;

  Path reports() const {
    const char* kept = std::getenv("BENCH_REPORTS");
    return kept != nullptr ? Path(kept) : folder.path();
  }

  std::string case_file(const Json& cases) const {
    const Path file = folder.path() / "cases.yaml";
    write_file_atomically(file, dump({{"version", 1}, {"cases", cases}}));
    return file;
  }

  Contestant script(const std::string& file, const std::string& device) const {
    return {"script", {python, baseline, file, device}, [](const std::string& printed) {
              return Json::parse(printed).get<std::map<std::string, double>>();
            }};
  }

  Contestant harness(const std::string& label, Strings arguments, bool must_all_pass = true) const {
    const Path out = reports() / label;
    arguments.insert(arguments.begin(), {attest, "run", "--out", out});
    const auto stages_of = [=](const std::string&) {
      const Report report = read_report(out);
      if (must_all_pass &&
          std::ranges::count(report.results, Outcome::pass, &Result::outcome) != std::ssize(report.results))
        throw std::runtime_error(label + " did not pass every case");
      return report.run.stage_seconds;
    };
    return {label, arguments, stages_of};
  }

  /// Returns the script's run.
  Contestant compare(const std::string& name, const Json& cases, const std::string& device, double target, int rounds,
                     std::vector<Contestant*> more = {}) const {
    const std::string file = case_file(cases);
    Contestant theirs = script(file, device),
               ours = harness("attest", {file, "--backend", "torch-" + device + "-flash"});
    more.insert(more.begin(), {&theirs, &ours});
    race(more, rounds);
    print_verdict(formatted("{}, {}: times the script's speed", name, counted(cases.size(), "case")),
                  theirs.seconds / ours.seconds, true, target);
    return theirs;
  }

  void mixed() const {
    const Json cases = mixed_cases({1, 64, 129, 256, 512}, {64, 129, 256, 512, 1024}, {"f32", "f16", "bf16"}, false);
    Contestant reusing = harness("attest --reuse-passes", {case_file(cases), "--backend", "torch-cpu-flash",
                                                           "--reuse-passes", reports() / "attest"});
    const Contestant theirs = compare("mixed", cases, "cpu", 2.5, 3, {&reusing});
    print_verdict("mixed, reused: times the kernel's time in the script", reusing.seconds / theirs.stages.at("kernel"),
                  false, 1.25);
  }

  void plan() const {
    const auto listing = [&](int seeds) {
      const auto up_to = [](int count) {
        Json values = Json::array();
        for (int i = 1; i <= count; ++i) values.push_back(i);
        return values;
      };
      const Json axes = {{"q_len", up_to(100)},       {"kv_len", up_to(125)},
                         {"dtype", {"f16", "bf16"}},  {"causal", {"none", "top_left"}},
                         {"backward", {false, true}}, {"seed", up_to(seeds)}};
      const Path file = folder.path() / formatted("{}.yaml", seeds);
      write_file_atomically(file, dump({{"version", 1}, {"matrices", {{{"name", "all"}, {"axes", axes}}}}}));
      return Contestant{formatted("list {}00,000", seeds == 1 ? "1" : "1,0"),
                        {attest, "list", file, "--filter", "q_len % 50 != 0 or dtype == f16"}};
    };
    Contestant few = listing(1), many = listing(10);
    race({&few, &many}, 3);
    print_verdict("plan, 1,000,000 cases: MB", many.peak_bytes / 1e6, false, 500);
    print_verdict("plan, ten times the cases: times the time", many.seconds / few.seconds, false, 12);
  }

  void gpu_suite(const std::string& suite, const Strings& kernels, double target) const {
    Strings arguments = {suite};
    for (const std::string& kernel : kernels) arguments.insert(arguments.end(), {"--backend", "torch-cuda-" + kernel});
    Contestant run = harness(suite, arguments, false);
    race({&run}, 1, false);
    print_verdict(formatted("gpu-{}: seconds", suite), run.seconds, false, target);
  }

  void gpu_steps(const std::string& lane) const {
    constexpr int64_t steps = 1500;
    const auto seconds_of = [&](int64_t count) {
      const std::string file = case_file(serving_steps(count));
      Contestant theirs = script(file, lane), ours = harness("attest", {file, "--backend", lane, "--python", python});
      theirs.command[1] = Path(baseline).replace_filename("serving_baseline.py");
      race({&theirs, &ours}, 1);
      return std::pair(theirs.seconds, ours.seconds);
    };
    // A run of one step is all start-up.
    const auto [their_start, our_start] = seconds_of(1);
    const auto [their_whole, our_whole] = seconds_of(1 + steps);
    const double theirs = steps / (their_whole - their_start), ours = steps / (our_whole - our_start);
    print_verdict(formatted("gpu-steps on {}, {:.0f} a second against {:.0f}: times", lane, ours, theirs),
                  ours / theirs, true, 3);
  }

  void gpu_long_step() const {
    const std::string file = case_file(Json::array({one_step("256x1/128..32768", 1)}));
    Contestant run = harness("attest", {file, "--backend", "vllm-flash-attn", "--python", python});
    race({&run}, 1);
    print_verdict("gpu-long-step: seconds", run.seconds, false, 10);
  }

  void gpu_huge() const {
    const Strings arguments = {case_file(Json::array({one_case(1, 8, 32768, 32768, "bf16", true, false)})), "--backend",
                               "torch-cuda-flash"};
    Contestant run = harness("attest", arguments);
    race({&run}, 3);
    print_verdict("gpu-huge: seconds", run.seconds, false, 10);
  }

  void take(const std::string& measure) const {
    const std::map<std::string, std::function<void()>> measures = {
        {"mixed", [&] { mixed(); }},
        {"tiny", [&] { compare("tiny", tiny_cases(), "cpu", 4, 5); }},
        {"one", [&] { compare("one", Json::array({one_case(1, 2, 128, 128, "bf16", true, true)}), "cpu", 11, 7); }},
        {"products", [&] { time_products(blas); }},
        {"plan", [&] { plan(); }},
        {"gpu-mixed",
         [&] {
           compare(
               "gpu-mixed",
               mixed_cases({1, 129, 512, 1024, 2048, 4096}, {129, 256, 512, 1024, 2048, 4096}, {"f16", "bf16"}, true),
               "cuda", 4, 3);
         }},
        {"gpu-pr", [&] { gpu_suite("pr", {"math", "flash", "efficient", "cudnn"}, 45); }},
        {"gpu-nightly", [&] { gpu_suite("nightly", {"math", "flash", "efficient"}, 240); }},
        {"gpu-steps", [&] { gpu_steps("vllm-flash-attn"); }},
        {"gpu-triton-steps", [&] { gpu_steps("vllm-triton"); }},
        {"gpu-long-step", [&] { gpu_long_step(); }},
        {"gpu-huge", [&] { gpu_huge(); }}};
    if (!measures.contains(measure)) throw std::runtime_error(formatted("unknown measure '{}'", measure));
    measures.at(measure)();
  }
};

}  // namespace
}  // namespace attest

int main(int argc, char** argv) try {
  if (argc < 6) throw std::runtime_error("run this through tools/bench");
  const attest::Bench bench{argv[1], argv[2], argv[3], argv[4]};
  for (int i = 5; i < argc; ++i) bench.take(argv[i]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
