#include "triage/restated.h"

#include "model/case_id.h"
#include "model/impossible.h"
#include "model/primer.h"
#include "model/symptom.h"
#include "triage/neighbours.h"

namespace attest {
namespace {

Value as_value(auto choice) { return static_cast<double>(choice); }

// What a worker makes of it for a kernel that knows only a mask and torch's causal flag.
void add_spellings(const Case& given, std::vector<Restated>& found) {
  const Case c = given.has_cache() ? altered(given, without_feature(given, "op")) : given;
  const bool is_plain = c.causal == Causal::bottom_right && c.mask == Mask::none && !c.has_window();
  if (is_plain && c.q_len == c.kv_len) found.push_back({"square", with_value(c, "causal", as_value(Causal::top_left))});
  if (is_plain && c.q_len == 1) found.push_back({"one query", with_value(c, "causal", as_value(Causal::none))});
  const Case masked = altered(c, {{"causal", std::nullopt},
                                  {"window_left", std::nullopt},
                                  {"window_right", std::nullopt},
                                  {"mask", as_value(c.mask == Mask::none ? Mask::boolean : c.mask)}});
  if (c.has_window())
    found.push_back({c.window_left >= 0 ? "left window" : "right window", masked});
  else if (c.causal == Causal::bottom_right || (c.causal != Causal::none && c.mask != Mask::none))
    found.push_back({name_of(c.causal), masked});
}

std::vector<Restated> calls_of(const Case& c) {
  std::vector<Restated> calls;
  if (c.primed_by != Primer::none) calls.push_back({"primed by " + name_of(c.primed_by), primer_of(c)});
  int64_t start = c.start_pos;
  for (const int64_t length : c.steps.empty() ? std::vector<int64_t>() : c.step_lengths()) {
    Alteration one_call = resized("q_len", length, "start_pos", start);
    one_call["steps"] = std::nullopt;
    calls.push_back({"steps", altered(c, one_call)});
    start += length;
  }
  return calls;
}

}  // namespace

std::vector<Restated> restatements_of(const Case& c) {
  std::vector<Restated> found;
  for (const Restated& call : calls_of(c)) {
    std::vector<Restated> spellings = {call};
    add_spellings(call.c, spellings);
    for (Restated& spelling : spellings) found.push_back({call.way, std::move(spelling.c)});
  }
  if (c.steps.empty()) add_spellings(c, found);
  std::erase_if(found, [](const Restated& each) { return why_impossible(each.c).has_value(); });
  return found;
}

std::optional<Restated> restatement_within(const Condition& when, const Case& c) {
  for (Restated& restated : restatements_of(c)) {
    if (when.holds({&restated.c})) return restated;
  }
  return std::nullopt;
}

bool follows_from(const Result& failure, const Result& example, const Condition& when) {
  const Case c = parse_case_id(failure.case_id);
  return has_the_symptom_of(failure, example) && (when.holds({&c}) || restatement_within(when, c));
}

}  // namespace attest
