#include "report/supports.h"

#include "expr/atoms.h"
#include "expr/clauses.h"
#include "model/case_id.h"
#include "text/format.h"

namespace attest {
namespace {

constexpr size_t min_errors = 3;
constexpr size_t max_terms = 6;
constexpr size_t max_listed_values = 8;

// A fault such as an illegal address must never be offered a way out.
bool reads_like_a_check(const Result& result) {
  if (result.outcome != Outcome::error || result.verdict != Verdict::new_failure || result.fault() != Fault::kernel)
    return false;
  const std::string line = lowercase(first_line(result.message));
  const auto says = [&](const char* words) { return contains(line, words); };
  return !says("device-side") &&
         std::ranges::any_of(std::array{"assert", "valueerror", "support", "must ", "expected ", "only ", "require"},
                             says);
}

// Kernels list their types and head sizes, so a list is the likeliest form.
void add_lists(SubjectTable& table, const Bits& accepted, std::vector<Atom>& terms) {
  for (const char* name : {"dtype", "head_dim"}) {
    Strings values;
    for (const size_t row : members(accepted)) {
      if (std::string value = literal_of(name, table[row]); !contains(values, value))
        values.push_back(std::move(value));
    }
    if (values.size() > max_listed_values) continue;
    std::ranges::sort(values, {}, [](const std::string& value) { return std::pair(value.size(), value); });
    Atom& term = terms.emplace_back(values.size() == 1 ? Atom{name, "==", values[0]}
                                                       : Atom{name, "in", "[" + joined(values, ", ") + "]"});
    term.rows = table.select(Condition(term.text(), {}, {}));
  }
}

// Empty if no few terms leave out all the other rows.
std::string condition_for(SubjectTable& table, const Bits& accepted) {
  std::vector<Atom> terms;
  add_lists(table, accepted, terms);
  const size_t lists = terms.size();
  for (Atom& atom : make_atoms(table, {})) {
    if (accepted.is_subset_of(atom.rows)) terms.push_back(std::move(atom));
  }
  // The lists come first if they help at all; then relations, which say more than the sizes that happened to run.
  std::stable_partition(terms.begin() + lists, terms.end(),
                        [](const Atom& atom) { return atom.value.ends_with("_dim"); });
  Strings chosen;
  Bits left = ~accepted;
  for (size_t next = 0; left.any(); ++next) {
    const auto remaining = [&](const Atom& term) { return (left & term.rows).count(); };
    const auto best = next < lists ? terms.begin() + next : std::ranges::min_element(terms, {}, remaining);
    const bool helps = best != terms.end() && remaining(*best) < left.count();
    if (!helps && next < lists) continue;
    if (!helps || chosen.size() == max_terms) return "";
    chosen.push_back(best->text());
    left &= best->rows;
  }
  return joined(chosen, " and ");
}

std::string suggest_for(const Report& report, const Lane& lane) {
  const auto is_refusal = [&](const Result& r) { return r.lane == lane.name && !r.is_test() && reads_like_a_check(r); };
  const size_t errors = std::ranges::count_if(report.results, is_refusal);
  if (errors < min_errors) return "";
  std::vector<Case> cases;
  Bits accepted;
  for (const Result& result : report.results) {
    if (result.lane != lane.name || result.is_test() || !(result.compared || is_refusal(result))) continue;
    cases.push_back(parse_case_id(result.case_id));
    accepted.push_back(result.compared);
  }
  if (accepted.none()) return "";
  std::vector<Subject> rows;
  rows.reserve(cases.size());
  for (const Case& c : cases) rows.push_back({&c});
  SubjectTable table(std::move(rows));
  std::string condition = condition_for(table, accepted);
  if (condition.empty()) return "";
  if (!lane.supports.empty()) condition = conjunction(lane.supports, condition);
  return printable(
      formatted("\nOn {}, {} read like checks of the arguments. If the kernel refuses those cases by design, add this, "
                "widened to any sizes that it takes and these cases lack:\n  --supports {}\n",
                lane.name, counted(errors, "error"), shell_quoted(condition)));
}

}  // namespace

std::string suggest_supports(const Report& report) {
  std::string text;
  for (const Lane& lane : report.lanes) text += suggest_for(report, lane);
  return text;
}

}  // namespace attest
