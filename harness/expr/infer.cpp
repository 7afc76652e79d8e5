#include <set>

#include "expr/formula.h"
#include "expr/learner.h"

namespace attest {
namespace {

constexpr size_t max_polished_terms = 8;
constexpr size_t max_branches = 400;

/// Wanted rows that are still to be covered, and unwanted ones that are still to be excluded.
struct Goal {
  Bits wanted;
  Bits unwanted;
};

class Search {
 public:
  Search(const std::vector<Test>& tests, size_t max_terms) : tests_(tests), max_terms_(max_terms) {}

  // Common factors first, then one alternative after another.
  std::optional<Formula> solve(Goal goal) const {
    Tests common;
    for (;;) {
      std::optional<Formula> rest = exact(goal);
      if (max_terms_ <= 3) return rest;
      const Tests factors = rest ? Tests() : candidates(goal, /*as_factor=*/true);
      if (factors.empty()) {
        if (!rest) rest = alternatives(goal);
        if (rest) rest->all.insert(rest->all.begin(), common.begin(), common.end());
        return rest;
      }
      common.push_back(factors.front());
      goal.unwanted &= factors.front()->unwanted;
    }
  }

 private:
  // A factor keeps all wanted rows, and gains the unwanted ones that it drops. An alternative has no unwanted row, and
  // gains its wanted ones. One whose gain is part of another's can never be needed. Largest gain first.
  Tests candidates(const Goal& goal, bool as_factor) const {
    struct Gain {
      const Test* test;
      Bits rows;
      size_t count;
    };
    std::vector<Gain> gains;
    for (const Test& test : tests_) {
      if (as_factor ? !goal.wanted.is_subset_of(test.wanted) : goal.unwanted.intersects(test.unwanted)) continue;
      Bits rows = as_factor ? goal.unwanted - test.unwanted : goal.wanted & test.wanted;
      if (const size_t count = rows.count(); count > 0) gains.push_back({&test, std::move(rows), count});
    }
    std::ranges::stable_sort(gains, std::greater(), &Gain::count);
    Tests kept;
    std::vector<const Bits*> covered;
    for (const Gain& gain : gains) {
      if (std::ranges::any_of(covered, [&](const Bits* rows) { return gain.rows.is_subset_of(*rows); })) continue;
      kept.push_back(gain.test);
      covered.push_back(&gain.rows);
      if (kept.size() == max_branches) break;
    }
    return kept;
  }

  static bool solves(const Test& test, const Goal& goal) {
    return goal.wanted.is_subset_of(test.wanted) && !goal.unwanted.intersects(test.unwanted);
  }

  static Goal after(const Goal& goal, const Test& test, bool as_factor) {
    return as_factor ? Goal{goal.wanted, goal.unwanted & test.unwanted}
                     : Goal{goal.wanted - test.wanted, goal.unwanted};
  }

  std::optional<Formula> two_terms(const Goal& goal) const {
    for (const bool as_factor : {true, false}) {
      const Tests tests = candidates(goal, as_factor);
      for (auto first = tests.begin(); first != tests.end(); ++first) {
        const Goal rest = after(goal, **first, as_factor);
        const auto second = std::find_if(first + 1, tests.end(), [&](const Test* test) { return solves(*test, rest); });
        if (second != tests.end()) return as_factor ? Formula{{*first, *second}} : Formula{{}, {{*first}, {*second}}};
      }
    }
    return std::nullopt;
  }

  // Every formula of three terms is one term, joined to a formula of two.
  std::optional<Formula> exact(const Goal& goal) const {
    for (const Test& test : tests_) {
      if (solves(test, goal)) return Formula{{&test}};
    }
    if (auto formula = two_terms(goal); formula || max_terms_ <= 2) return formula;
    for (const bool as_factor : {true, false}) {
      for (const Test* test : candidates(goal, as_factor)) {
        std::optional<Formula> rest = two_terms(after(goal, *test, as_factor));
        if (!rest) continue;
        if (as_factor) {
          rest->all.insert(rest->all.begin(), test);
        } else {
          if (rest->any.empty()) rest->any.push_back(std::exchange(rest->all, {}));
          rest->any.push_back({test});
        }
        return rest;
      }
    }
    return std::nullopt;
  }

  // By FOIL's information gain, among the tests that keep the first wanted row.
  const Test* most_informative(const Goal& goal) const {
    const size_t pivot = goal.wanted.find_first(), unwanted = goal.unwanted.count();
    const double before = purity(goal.wanted.count(), unwanted);
    const Test* best = nullptr;
    double best_gain = 0;
    for (const Test& test : tests_) {
      if (!test.wanted[pivot]) continue;
      const size_t kept = (goal.wanted & test.wanted).count(), left = (goal.unwanted & test.unwanted).count();
      const double gain = kept * (purity(kept, left) - before);
      if (left == unwanted || (best != nullptr && gain <= best_gain)) continue;
      best = &test;
      best_gain = gain;
    }
    return best;
  }

  std::optional<Formula> alternatives(Goal goal) const {
    Formula formula;
    while (goal.wanted.any()) {
      Goal clause = goal;
      for (formula.any.emplace_back(); clause.unwanted.any();) {
        const Test* test = most_informative(clause);
        // Many of the greedy terms prove needless afterwards.
        if (test == nullptr || formula.terms() / 4 > max_terms_) return std::nullopt;
        formula.any.back().push_back(test);
        clause = {clause.wanted & test->wanted, clause.unwanted & test->unwanted};
      }
      goal.wanted -= clause.wanted;
    }
    return formula;
  }

  const std::vector<Test>& tests_;
  size_t max_terms_;
};

Bits projected(const Bits& bits, const std::vector<size_t>& rows) {
  Bits result(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (bits[rows[i]]) result.set(i);
  }
  return result;
}

}  // namespace

const std::vector<Atom>& Learner::atoms() {
  if (!atoms_) atoms_ = make_atoms(table_, vocabulary_, hints_);
  return *atoms_;
}

std::optional<Inferred> Learner::infer(const Bits& wanted, const Bits& unwanted, size_t max_terms) {
  if (wanted.none()) return Inferred{"false", 1};
  if (unwanted.none()) return Inferred{};
  const std::vector<size_t> wanted_rows = members(wanted), unwanted_rows = members(unwanted);
  std::vector<Test> tests;
  std::set<std::pair<Bits, Bits>> seen;
  for (const Atom& atom : atoms()) {
    // A name that a wanted row lacks would make the whole condition false there.
    if (!atom.rows.intersects(wanted) || unwanted.is_subset_of(atom.rows)) continue;
    if (!wanted.is_subset_of(table_.having(atom.name))) continue;
    Test test{&atom, projected(atom.rows, wanted_rows), projected(atom.rows, unwanted_rows)};
    if (seen.emplace(test.wanted, test.unwanted).second) tests.push_back(std::move(test));
  }
  std::optional<Formula> formula =
      Search(tests, max_terms).solve({~Bits(wanted_rows.size()), ~Bits(unwanted_rows.size())});
  if (!formula) return std::nullopt;
  formula->drop_needless_terms();
  if (formula->terms() > max_terms) return std::nullopt;
  if (formula->terms() <= max_polished_terms) formula->prefer_earlier(tests);
  return Inferred{formula->text(), formula->terms()};
}

}  // namespace attest
