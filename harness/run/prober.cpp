#include "run/prober.h"

#include <unistd.h>

#include "base/format.h"
#include "base/json_input.h"
#include "base/members.h"
#include "base/user_folders.h"
#include "call/features.h"
#include "call/presentation.h"
#include "expect/verdict.h"
#include "lanes/installation.h"
#include "model/case_id.h"
#include "model/hash.h"
#include "results/json_fields.h"
#include "run/exchange.h"
#include "system/parallel.h"
#include "worker/pool.h"

namespace attest {

void fields(Reception& reception, auto&& field) { members_of(reception, field, {"reaction"}); }

namespace {

constexpr int max_timeouts = 2;
constexpr size_t max_words = 300;

// Any variable may choose what a kernel takes. These few change between two commands of one shell.
uint64_t hash_of_environment() {
  uint64_t sum = 0;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!contains({"_", "OLDPWD", "SHLVL"}, split(*entry, '=').front())) sum += hash_text(*entry);
  }
  return sum;
}

// One file for each lane, so that the folder does not grow with every edit of a kernel.
Path cache_file_of(const Lane& lane) {
  const uint64_t name = hash_text(formatted("{} {} {}", lane.name, lane.backend, lane.facts.arch));
  return lane.code.empty() ? Path() : user_cache_folder() / "domains" / formatted("{:016x}.json", name);
}

std::string cache_key_of(const Lane& lane) {
  return formatted("{:016x}", hash_text(dump(as_json(lane))) + hash_of_environment());
}

}  // namespace

bool raised_a_check(const Judgement& ending, const Trace& trace) {
  return ending.outcome == Outcome::error && trace.raised_cleanly && !names_a_memory_fault(ending.message);
}

Prober::Prober(const LaneSpec& spec, const WorkerOptions& options, const Rules& rules)
    : spec_(spec),
      rules_(rules),
      options_(options),
      worker_(spec, options),
      survey_(survey_by([this](const Case& probe) { return ask(probe); })),
      cache_file_(cache_file_of(spec.lane)) {
  try {
    const Json cache = parse_json(read_text_file(cache_file_));
    if (const Json* own = find_member(cache, cache_key_of(spec.lane))) read_input(*own, answers_, "");
  } catch (const InputError&) {
    answers_.clear();  // There are none yet, or they are damaged.
  }
}

Survey Prober::survey_by(Survey::Ask ask) const {
  return {std::move(ask),
          {parse_supports(spec_.lane.choice.supports, "--supports"),
           parse_supports(spec_.supports, "its worker's `supports`")},
          spec_.compiles};
}

Reception Prober::call(Worker& worker, const Case& probe) {
  const Hello& hello = worker.start();
  if (!hello.absent.empty() || timeouts_ >= max_timeouts) return {Reaction::fault};
  if (std::string lacking = why_not_taken(probe, hello); !lacking.empty()) return {Reaction::refused, lacking};
  if (hello.skip_probes) return {Reaction::answered};
  worker.expect_gpu_fault(expects_memory_fault(rules_, {&probe, &spec_.lane}));
  Exchange exchange(worker, case_id(probe));
  const std::optional<Judgement> ending =
      exchange.invoke(presentation_of(probe, hello.features).encode(make_problem(probe), 0, hello.features));
  if (exchange.trace().fell_back) return {.reaction = Reaction::answered, .fell_back = true};
  if (!ending) return {Reaction::answered};
  const std::string words = first_line(ending->message).substr(0, max_words);
  if (ending->outcome == Outcome::unsupported)
    return {Reaction::refused, words.empty() ? "the kernel refused it" : words};
  if (raised_a_check(*ending, exchange.trace())) return {Reaction::raised, words};
  if (ending->outcome == Outcome::timeout) ++timeouts_;
  // However wrong the answer, the kernel took the call.
  const bool has_answered = ending->outcome == Outcome::mismatch || ending->outcome == Outcome::corruption;
  if (has_answered) return {Reaction::answered};
  const bool is_the_kernels = ending->outcome == Outcome::error || ending->outcome == Outcome::crash;
  return {Reaction::fault, is_the_kernels ? words : ""};
}

// An error that does not come again was no check of the arguments.
Reception Prober::call_until_sure(Worker& worker, const Case& probe) {
  const Reception first = call(worker, probe);
  return first.reaction == Reaction::raised ? call(worker, probe) : first;
}

void Prober::ask_ahead(const std::function<void(Survey&)>& use) {
  const bool is_on_gpu = contains(Strings{"cuda", "rocm"}, spec_.lane.facts.platform);
  if (!is_on_gpu || !survey_.finds_a_base()) return;
  std::vector<Case> guessed;
  Survey rehearsal = survey_by([&](const Case& probe) {
    if (answers_.contains(case_id(probe)) || skipping_rule(rules_, {&probe, &spec_.lane}) != nullptr) return ask(probe);
    guessed.push_back(probe);
    return Reception{Reaction::answered};
  });
  use(rehearsal);
  if (guessed.empty() || worker_.start().skip_probes) return;

  std::vector<Placement> placements(1);
  placements[0].spec = std::make_unique<LaneSpec>(spec_);
  placements[0].worker = std::make_unique<Worker>(spec_, options_);
  const auto workers = static_cast<size_t>(std::max(core_count(), 2));
  WorkerPool pool(std::move(placements), options_, {.usual = 1, .when_slow = workers, .is_on_gpu = true});
  std::vector<Reception> receptions(guessed.size());
  parallel_for(guessed.size(), workers, [&](size_t i, size_t) {
    const WorkerPool::Lease seat(pool);
    receptions[i] = call_until_sure(*seat->worker, guessed[i]);
  });
  pool.hang_up();
  for (size_t i = 0; i < guessed.size(); ++i) {
    const bool is_fault = receptions[i].reaction == Reaction::fault;
    has_new_answers_ |= !is_fault;
    // A fault without words, such as a timeout, may come from the load, and is asked again alone.
    if (!is_fault || !receptions[i].words.empty())
      (is_fault ? faults_ : answers_)[case_id(guessed[i])] = std::move(receptions[i]);
  }
}

Reception Prober::ask(const Case& probe) {
  // What a rule knows of is a bug. Its cases stay where they are, so that a fix shows.
  const Subject subject{&probe, &spec_.lane};
  if (skipping_rule(rules_, subject) != nullptr) return {Reaction::excused};
  const std::string id = case_id(probe);
  if (faults_.contains(id)) return faults_[id];
  if (!answers_.contains(id)) {
    Reception reception = call_until_sure(worker_, probe);
    if (reception.reaction == Reaction::fault) return reception;
    answers_[id] = std::move(reception);
    has_new_answers_ = true;
  }
  const Reception& reception = answers_[id];
  if (reception.reaction != Reaction::raised) return reception;
  const Result error = joined_result(Judgement{Outcome::error, reception.words});
  return ruling_on(error, matching_rules(rules_, subject)).verdict == Verdict::known ? Reception{Reaction::excused}
                                                                                     : reception;
}

void Prober::rest() {
  worker_.stop();
  if (std::exchange(has_new_answers_, false) && !cache_file_.empty())
    write_if_possible(cache_file_, dump({{cache_key_of(spec_.lane), as_json(answers_)}}));
}

Probers::Probers(const std::vector<LaneSpec>& specs, const WorkerOptions& options, const Rules& rules) {
  for (const LaneSpec& spec : specs)
    surveys_.push_back(spec.lane.absent.empty() ? &probers_.emplace_back(spec, options, rules).survey() : nullptr);
}

std::vector<PlannedCase> Probers::fit(const Selection& selection) {
  parallel_for(probers_.size(), probers_.size(), [&](size_t i, size_t) {
    probers_[i].ask_ahead([&](Survey& survey) { make_fitted_plan(selection, Installation().suites(), {&survey}); });
  });
  std::vector<PlannedCase> plan = make_fitted_plan(selection, Installation().suites(), surveys_);
  for (Prober& prober : probers_) prober.rest();
  return plan;
}

}  // namespace attest
