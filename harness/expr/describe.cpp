#include <deque>
#include <set>

#include "expr/clauses.h"
#include "expr/formula.h"
#include "expr/learner.h"
#include "model/parameter.h"

namespace attest {
namespace {

using Atoms = std::vector<const Atom*>;

constexpr size_t max_tried_terms = 7;
constexpr size_t max_clause_terms = 5;
constexpr size_t max_terms = 8;
constexpr size_t max_loose_terms = 3;
constexpr size_t max_unwanted_per_wanted = 4;
constexpr size_t max_domain_terms = 6;
constexpr size_t max_listed_values = 8;
constexpr size_t max_parts = 8;
constexpr size_t min_part_size = 2;

size_t overlap(const Bits& a, const Bits& b) { return (a & b).count(); }

// Enough terms can single out any few rows.
size_t terms_borne_out_by(const Bits& wanted) { return wanted.count() / 2 + 1; }

Bits rows_of(const Atoms& clause, size_t size) {
  Bits rows = ~Bits(size);
  for (const Atom* atom : clause) rows &= atom->rows;
  return rows;
}

Description any_of(const std::vector<Atoms>& alternatives, size_t size) {
  std::deque<Test> tests;
  Formula formula;
  Bits rows(size);
  for (const Atoms& clause : alternatives) {
    rows |= rows_of(clause, size);
    formula.any.emplace_back();
    for (const Atom* atom : clause) formula.any.back().push_back(&tests.emplace_back(Test{atom}));
  }
  if (formula.any.size() == 1) formula = {formula.any[0]};
  return {formula.text(), rows, formula.terms()};
}

Atoms holding_on(const Bits& wanted, Atoms atoms) {
  std::erase_if(atoms, [&](const Atom* atom) { return !wanted.is_subset_of(atom->rows); });
  return atoms;
}

// Each step takes the candidate that leaves the fewest unwanted rows, if that is at most `share` of them.
Atoms narrow_down(const Atoms& candidates, Bits unwanted, size_t terms, double share) {
  Atoms clause;
  while (unwanted.any() && clause.size() < terms && !candidates.empty()) {
    const Atom* best =
        std::ranges::min(candidates, {}, [&](const Atom* atom) { return overlap(atom->rows, unwanted); });
    const size_t before = unwanted.count(), left = (unwanted &= best->rows).count();
    if (left == before || static_cast<double>(left) > share * static_cast<double>(before)) break;
    clause.push_back(best);
  }
  return clause;
}

// Drops the terms that it can do without, and swaps the rest for the plainest of the candidates that serves.
Atoms simplified(Atoms clause, const Atoms& candidates, const Bits& unwanted) {
  for (size_t i = 0; i < clause.size();) {
    clause.erase(clause.begin() + i);
    const Bits left = unwanted & rows_of(clause, unwanted.size());
    if (left.none()) continue;
    const auto serves = [&](const Atom* atom) { return !left.intersects(atom->rows); };
    clause.insert(clause.begin() + i++, *std::ranges::find_if(candidates, serves));
  }
  return clause;
}

std::optional<Atoms> exact_clause(const Bits& wanted, const Bits& unwanted, const Atoms& atoms) {
  const Atoms candidates = holding_on(wanted, atoms);
  if (unwanted.intersects(rows_of(candidates, wanted.size()))) return std::nullopt;
  Atoms clause = narrow_down(candidates, unwanted, max_tried_terms, 1);
  if (unwanted.intersects(rows_of(clause, wanted.size()))) return std::nullopt;
  clause = simplified(clause, candidates, unwanted);
  return clause.size() <= std::min(max_clause_terms, terms_borne_out_by(wanted)) ? std::optional(clause) : std::nullopt;
}

// By FOIL's information gain. Empty if a few terms do not get rid of the unwanted rows.
Bits purest_rows(Bits wanted, Bits unwanted, const Atoms& atoms) {
  for (size_t terms = 0; unwanted.any(); ++terms) {
    if (terms == max_clause_terms) return Bits(wanted.size());
    const double before = purity(wanted.count(), unwanted.count());
    const std::vector<size_t> rows = members(wanted);  // They are few among many.
    const Atom* best = nullptr;
    double best_gain = 0;
    for (const Atom* atom : atoms) {
      const size_t kept = std::ranges::count_if(rows, [&](size_t row) { return atom->rows[row]; });
      if (kept < min_part_size || -before * kept <= best_gain) continue;
      const double gain = kept * (purity(kept, overlap(atom->rows, unwanted)) - before);
      if (gain <= best_gain) continue;
      best = atom;
      best_gain = gain;
    }
    if (best == nullptr) return Bits(wanted.size());
    wanted &= best->rows;
    unwanted &= best->rows;
  }
  return wanted;
}

// Takes their rows out of `wanted`.
std::vector<Atoms> peel(Bits& wanted, const Bits& unwanted, const Atoms& atoms) {
  std::vector<Atoms> clauses;
  Bits open = wanted;
  for (size_t tries = 0; open.any() && tries < max_parts; ++tries) {
    const Bits rows = purest_rows(open, unwanted, atoms);
    if (rows.count() <= open.count() / 20) break;
    if (const auto clause = exact_clause(rows, unwanted, atoms))
      wanted -= rows_of(clauses.emplace_back(*clause), wanted.size());
    open = (open - rows) & wanted;
  }
  return clauses;
}

// Such as `dtype in [f16, bf16]`. Nothing if the rows have too many values.
std::optional<Atom> list_of_values(SubjectTable& table, const Bits& rows, const char* name) {
  Strings values;
  for (const size_t row : members(rows)) add_unique(values, literal_of(name, table[row]));
  if (values.size() > max_listed_values) return std::nullopt;
  std::ranges::sort(values, {}, [](const std::string& value) { return std::pair(value.size(), value); });
  Atom list = values.size() == 1 ? Atom{name, "==", values[0]} : Atom{name, "in", "[" + joined(values, ", ") + "]"};
  list.rows = table.select(Condition(list.text(), {}, {}));
  return list;
}

}  // namespace

// A parameter that only follows another, as `scale` follows `head_dim`, would hide the one that matters.
std::vector<const Atom*> Learner::atoms_for(const Bits& wanted) {
  Strings followers = {"kv_heads", "v_head_dim", "mask_dtype", "scale"};
  std::erase_if(followers, [&, rows = members(wanted)](const std::string& name) {
    const Parameter& parameter = parameters()[*find_parameter(name)];
    const auto is_set = [&](size_t row) {
      return table_[row].c != nullptr && parameter.get(*table_[row].c) != parameter.default_in(*table_[row].c);
    };
    return 2 * std::ranges::count_if(rows, is_set) > std::ssize(rows);
  });
  Atoms usable;
  for (const Atom& atom : atoms()) {
    if (atom.rows.intersects(wanted) && !contains(followers, atom.name)) usable.push_back(&atom);
  }
  return usable;
}

Description Learner::describe(const Bits& wanted, const Bits& unwanted, bool allow_or) {
  if (auto exact = describe_exactly(wanted, unwanted)) return std::move(*exact);
  const Atoms atoms = atoms_for(wanted);
  Bits rest = wanted;
  Description found = allow_or ? any_of(peel(rest, unwanted, atoms), table_.size()) : Description();
  if (rest.none() && found.terms <= std::min(max_terms, terms_borne_out_by(wanted))) return found;
  found = any_of({narrow_down(holding_on(wanted, atoms), unwanted, max_loose_terms, 0.6)}, table_.size());
  const bool tells = overlap(found.rows, unwanted) <= max_unwanted_per_wanted * wanted.count();
  return tells ? found : Description{"", ~Bits(table_.size())};
}

std::optional<Description> Learner::describe_exactly(const Bits& wanted, const Bits& unwanted) {
  const auto clause = unwanted.none() ? Atoms() : exact_clause(wanted, unwanted, atoms_for(wanted));
  return clause ? std::optional(any_of({*clause}, table_.size())) : std::nullopt;
}

std::vector<Description> Learner::parts(Bits wanted, const Bits& unwanted) {
  std::map<std::set<std::string>, std::vector<Atoms>> by_names;
  for (const Atoms& clause : peel(wanted, unwanted, atoms_for(wanted))) {
    std::set<std::string> names;
    for (const Atom* atom : clause) names.insert(atom->name);
    by_names[names].push_back(clause);
  }
  std::vector<Description> found;
  found.reserve(by_names.size());
  for (const auto& [names, clauses] : by_names) found.push_back(any_of(clauses, table_.size()));
  return found;
}

Description Learner::enclose(const Bits& wanted, const Bits& unwanted, size_t least_gain) {
  Atoms candidates;
  for (const Atom& atom : atoms()) candidates.push_back(&atom);
  Atoms clause = narrow_down(holding_on(wanted, candidates), unwanted, max_clause_terms, 1);
  for (size_t i = clause.size(); i-- > 0;) {
    Atoms others = clause;
    others.erase(others.begin() + i);
    if (((rows_of(others, table_.size()) & unwanted) - clause[i]->rows).count() < least_gain) clause = others;
  }
  return any_of({clause}, table_.size());
}

Description Learner::around(const Bits& kept, const Bits& wanted, const Bits& unwanted) {
  const auto mistakes = [&](const Bits& rows) { return (wanted - rows).count() + overlap(rows, unwanted); };
  Atoms clause;
  for (Bits rows = ~Bits(table_.size()); clause.size() < max_loose_terms; rows &= clause.back()->rows) {
    const Atom* best = nullptr;
    size_t fewest = mistakes(rows);
    for (const Atom& atom : atoms()) {
      if (!kept.is_subset_of(atom.rows) || mistakes(rows & atom.rows) >= fewest) continue;
      best = &atom;
      fewest = mistakes(rows & atom.rows);
    }
    if (best == nullptr) break;
    clause.push_back(best);
  }
  return any_of({clause}, table_.size());
}

Description Learner::purify(const Bits& kept, const Bits& wanted, const Bits& unwanted) {
  Atoms candidates, clause;
  for (const Atom& atom : atoms()) candidates.push_back(&atom);
  candidates = holding_on(kept, candidates);
  for (Bits rows = ~Bits(table_.size()); !candidates.empty() && clause.size() < max_clause_terms;
       rows &= clause.back()->rows) {
    const double before = purity(overlap(rows, wanted), overlap(rows, unwanted));
    const auto gain = [&](const Atom* atom) {
      const size_t left = overlap(rows & atom->rows, wanted);
      return left * (purity(left, overlap(rows & atom->rows, unwanted)) - before);
    };
    const Atom* best = std::ranges::max(candidates, {}, gain);
    if (gain(best) <= 0) break;
    clause.push_back(best);
  }
  return any_of({clause}, table_.size());
}

std::string Learner::describe_domain(const Bits& accepted) {
  Strings terms;
  Bits left = ~accepted;
  // Kernels list their types and head sizes, so those come first.
  for (const char* name : {"dtype", "head_dim"}) {
    const std::optional<Atom> list = list_of_values(table_, accepted, name);
    if (!list || left.is_subset_of(list->rows)) continue;
    terms.push_back(list->text());
    left &= list->rows;
  }
  Atoms candidates;
  for (const Atom& atom : atoms()) candidates.push_back(&atom);
  // A relation says more than the sizes that happened to run.
  std::ranges::stable_partition(candidates, [](const Atom* atom) { return atom->value.ends_with("_dim"); });
  for (const Atom* atom : narrow_down(holding_on(accepted, candidates), left, max_domain_terms - terms.size(), 1)) {
    terms.push_back(atom->text());
    left &= atom->rows;
  }
  return left.none() ? joined(terms, " and ") : "";
}

}  // namespace attest
