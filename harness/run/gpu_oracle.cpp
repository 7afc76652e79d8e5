#include "run/gpu_oracle.h"

#include "base/format.h"
#include "call/dense.h"
#include "lanes/launch.h"
#include "model/case_id.h"
#include "run/exchange.h"
#include "run/gpu_judgement.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr double least_work = 1 << 21;             // Below it the CPU is done before the tensors have been sent.
constexpr double least_work_of_a_group = 1 << 17;  // Sequences with equally many queries share their launches.
constexpr double least_work_for_python = 1 << 28;
constexpr double least_work_to_wait_for = 1 << 22;
constexpr size_t cases_to_choose_by = 1000;
constexpr double most_scores_checked_whole = 1 << 24;
constexpr int64_t passes_per_whole_check = 32;
constexpr int most_failures = 3;

size_t most_workers() { return std::clamp(core_count() / 3, 3, 6); }

// For each query head, a key costs about as much as 16 scores.
double scores_of(const Case& c) {
  double scores = 0;
  for (const auto [queries, keys] : all_lengths(c)) scores += size_product(c.q_heads, queries + 16, keys);
  return scores;
}

// On the CPU, a key costs 64 more to load, even if it is padding.
double work_of(const Case& c) { return scores_of(c) + 64 * size_product(c.batch, c.kv_heads, c.kv_len); }

bool is_large(const Case& c) {
  const double work = work_of(c);
  std::set<int64_t> groups;
  for (const Lengths& lengths : all_lengths(c)) groups.insert(lengths.queries);
  return work >= std::max(least_work, least_work_of_a_group * static_cast<double>(groups.size()));
}

/// The work that a plan has for a GPU oracle.
struct Workload {
  size_t cases = 0;
  double dense = 0;
  double serving = 0;
};

Workload workload_of(const std::vector<PlannedCase>& plan, OracleChoice choice) {
  Workload found;
  for (size_t i = 0; i < plan.size() && found.cases < cases_to_choose_by; ++i) {
    const Case c = parse_case_id(plan[i].id);
    const GpuReach reach = reach_needed(c, {});
    if (reach == GpuReach::beyond || (choice != OracleChoice::gpu && !is_large(c))) continue;
    ++found.cases;
    (reach == GpuReach::dense ? found.dense : found.serving) += work_of(c);
  }
  return found;
}

bool has_gpu_driver() { return exists(Path("/dev/nvidiactl")) || exists(Path("/dev/kfd")); }

}  // namespace

std::unique_ptr<GpuOracle> GpuOracle::for_plan(const std::vector<PlannedCase>& plan, OracleChoice choice,
                                               const LaneOptions& lanes) {
  const std::string stand_in = environment_variable("ATTEST_GPU_ORACLE");
  const bool is_automatic = choice == OracleChoice::automatic;
  if (choice == OracleChoice::cpu || (is_automatic && stand_in.empty() && !has_gpu_driver())) return nullptr;
  const Workload workload = workload_of(plan, choice);
  if (is_automatic && workload.cases == 0) return nullptr;

  const Installation installation;
  // It starts seconds sooner than torch in Python, but takes only dense cases.
  const Path native = installation.libexec() / "attest-oracle";
  LaneSpec spec{.command = {native}, .forks = true};
  if (!stand_in.empty()) {
    spec = {.command = {"/bin/sh", "-c", stand_in}};
  } else if (!exists(native) || workload.serving > workload.dense) {
    if (is_automatic && workload.dense + workload.serving < least_work_for_python) return nullptr;
    spec.command = {lanes.python.empty() ? default_python(installation, "torch") : lanes.python,
                    installation.share() / "python/attest_oracle"};
  }
  spec.environment["ATTEST_DEVICE"] = lanes.device == "cpu" ? "cuda" : lanes.device;
  // Otherwise torch keeps a block of every size that it has seen, and starves the kernels under test.
  spec.environment["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True";
  spec.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  return std::make_unique<GpuOracle>(std::move(spec), choice, std::clamp<size_t>(workload.cases, 1, most_workers()));
}

GpuOracle::GpuOracle(LaneSpec spec, OracleChoice choice, size_t workers) : spec_(std::move(spec)), choice_(choice) {
  warming_ = std::async(std::launch::async, [=, this] {
    start(workers);
    has_hello_.set_value();
    if (spec_.lane.absent.empty()) warm_up(workers);
  });
}

void GpuOracle::start(size_t workers) try {
  const WorkerOptions options{.resident_bytes = 256 << 20};
  std::vector<Placement> placements = place_on_gpus(spec_, options, workers);
  if (spec_.lane.absent.empty() && contains(placements.front().worker->start().features, "serving"))
    reach_ = GpuReach::serving;
  pool_ = std::make_unique<WorkerPool>(std::move(placements), options, WorkerPool::Limits{workers, workers});
} catch (const std::exception& error) {
  spec_.lane.absent = error.what();
}

// A first call loads the GPU's code, which takes about as long as the lanes take to start.
void GpuOracle::warm_up(size_t workers) {
  const Problem small = make_problem(parse_case_id("sdpa:backward=true,causal=top_left,dtype=bf16"));
  const Outputs unwritten = DenseCall().encode(small, 0, {}).output_tensors();
  parallel_for(workers, workers, [&](size_t, size_t) { ask(small, unwritten, {}); });
}

std::string GpuOracle::why_absent() const {
  started_.wait();
  return spec_.lane.absent;
}

std::optional<Judgement> GpuOracle::ask(const Problem& problem, const Outputs& outputs, const Precision& precision) {
  const Request request = judging_request(problem, outputs, precision);
  ++asking_;
  const std::shared_ptr<void> leave(nullptr, [&](void*) { --asking_; });
  const WorkerPool::Lease seat(*pool_);
  std::optional<Judgement> fault = Judgement{Outcome::not_run, seat->worker->start().absent};
  if (fault->message.empty()) fault = Exchange(*seat->worker, case_id(problem.c)).invoke(request);
  if (!fault) return clear_pass(problem, outputs, request);
  if (fault->outcome != Outcome::unsupported && failures_++ == 0) first_failure_ = first_line(fault->message);
  return std::nullopt;
}

bool GpuOracle::is_worth_sending(const Case& c, const Precision& precision) const {
  if (choice_ == OracleChoice::automatic) {
    const bool has_started = started_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    const bool is_free = has_started && asking_ < most_workers();
    if (!is_large(c) || (!is_free && work_of(c) < least_work_to_wait_for)) return false;
  }
  const GpuReach needed = reach_needed(c, precision);
  return needed != GpuReach::beyond && (!why_absent().empty() || needed <= reach_);
}

bool GpuOracle::is_due_for_whole_check(const Case& c) {
  return scores_of(c) <= most_scores_checked_whole && small_passes_[c.is_quantised() ? 3
                                                                    : c.varlen       ? 2
                                                                                     : c.backward]++ %
                                                              passes_per_whole_check ==
                                                          0;
}

std::optional<Judgement> GpuOracle::try_to_pass(Oracle& oracle, const Outputs& outputs, const Precision& precision) {
  const Problem& problem = oracle.problem();
  if (is_distrusted_ || failures_ >= most_failures || !is_worth_sending(problem.c, precision)) return std::nullopt;
  ++asked_;
  std::optional<Judgement> pass = why_absent().empty() ? ask(problem, outputs, precision) : std::nullopt;
  if (!pass) return std::nullopt;
  std::string fault = disagreement_on_rows(problem, precision, *pass);
  if (fault.empty() && is_due_for_whole_check(problem.c)) {
    ++whole_checks_;
    fault = disagreement_on_all(oracle, outputs, precision, *pass);
  }
  if (!fault.empty()) {
    is_distrusted_ = true;
    throw std::runtime_error(formatted("the GPU oracle is wrong: {}", fault));
  }
  ++passed_;
  return pass;
}

std::string GpuOracle::finish() {
  warming_.wait();
  if (pool_) pool_->hang_up();
  if (asked_ == 0 && failures_ == 0) return "";
  if (!why_absent().empty()) return "The GPU oracle was not used: " + first_line(why_absent());
  const std::string name = formatted("The GPU oracle ({})", spec_.lane.facts.device);
  if (is_distrusted_) return name + " was found wrong, so its passes are void. Add --oracle cpu.";
  return formatted(
      "{} passed {} of the {} given to it. The CPU oracle judged the rest, and checked the worst rows of each pass and "
      "all of {}.{}",
      name, passed_.load(), counted(asked_, "result"), whole_checks_.load(),
      failures_ == 0 ? ""
                     : formatted(" The GPU oracle failed {}; first: {}", counted(failures_, "time"), first_failure_));
}

}  // namespace attest
