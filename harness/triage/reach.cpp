#include "triage/reach.h"

#include <set>

#include "model/case_id.h"
#include "model/hash.h"
#include "model/symptom.h"
#include "run/memory.h"
#include "triage/description.h"
#include "triage/neighbours.h"
#include "triage/restated.h"
#include "worker/interrupt.h"

namespace attest {
namespace {

constexpr size_t max_regions = 6;
constexpr size_t contexts_of_a_region = 150;
constexpr size_t drawn_for_a_check = 500;
constexpr size_t drawn_for_indirect_cases = 3000;
constexpr size_t tries_of_a_restatement = 100;
constexpr int checks = 2;

class ReachFinder {
 public:
  ReachFinder(std::vector<Case> given, Laboratory& laboratory, const CaseSupply& supply)
      : given_(std::move(given)), laboratory_(laboratory), supply_(supply) {}

  std::optional<Reach> find() {
    std::ranges::stable_sort(given_, {}, bytes_needed);
    try {
      if (!map_regions()) return std::nullopt;
      for (int check = 0; check < checks; ++check) {
        sharpen();
        check_fresh_cases();
        learn();
        check_indirect_cases();
      }
    } catch (const Interrupted&) {
      is_cut_short_ = true;
      const bool covers_all = std::ranges::all_of(given_, [&](const Case& c) { return when_.holds({&c}); });
      if (fresh_.empty() || !covers_all || !interrupt_signal().empty()) return std::nullopt;
    }
    return conclusion();
  }

 private:
  // One region for each given failure that those before it do not explain.
  bool map_regions() {
    for (const Case& given : given_) {
      const bool is_covered = !strikes_.empty() && when_.holds({&given});
      const Case failure = is_covered ? given : plainest_form_of(given);
      const auto explaining = std::ranges::find_if(
          strikes_, [&](const Strikes& each) { return each.region.has(failure) || when_.holds({&failure}); });
      if (explaining != strikes_.end()) {
        explaining->cases.push_back(failure);
        continue;
      }
      if (strikes_.size() == max_regions || laboratory_.read(failure) != Reading::fails) return false;
      Strikes& strikes = strikes_.emplace_back(Strikes{Region(failure, laboratory_), {failure}});
      for (const Case& c : strikes.region.failures()) claim(c, strikes);
      try_contexts(strikes, contexts_of_a_region);
      learn();
    }
    return true;
  }

  Case plainest_form_of(const Case& failure) {
    for (const Restated& restated : restatements_of(failure)) {
      if (laboratory_.read(restated.c) == Reading::fails) return restated.c;
    }
    return failure;
  }

  void learn() { when_ = describe_strikes(strikes_, laboratory_.passes()); }

  // Of several regions, each must be left at once.
  bool has_another_fault(const Case& c) {
    size_t most_needs = 0;
    for (const Strikes& each : strikes_) most_needs = std::max(most_needs, each.region.needs().size());
    bool still_fails = false;
    for (size_t i = 0; i < most_needs; ++i) {
      Case cured = c;
      for (const Strikes& each : strikes_) {
        const std::vector<Need>& needs = each.region.needs();
        if (!needs.empty()) cured = needs[i % needs.size()].cured(cured);
      }
      const Reading found = cured == c ? Reading::none : laboratory_.read(cured);
      if (found == Reading::passes) return false;
      still_fails |= found == Reading::fails;
    }
    return still_fails;
  }

  // Counts a case as the fault's if it fails, and if a cure of the fault cures it.
  bool claim(const Case& c, Strikes& strikes) {
    if (laboratory_.read(c) != Reading::fails || has_another_fault(c)) return false;
    if (claimed_.insert(case_id(c)).second) strikes.cases.push_back(c);
    return true;
  }

  // Outside the region, a failure is still the fault's if it ends at the same size.
  bool shares_a_boundary(const Case& c, const Region& region, const Need& unmet) {
    return std::ranges::any_of(region.needs(), [&](const Need& need) {
      return need.range && need.name != unmet.name &&
             laboratory_.read(with_value(c, need.name, need.edge)) == Reading::fails &&
             laboratory_.read(need.cured(c)) == Reading::passes;
    });
  }

  // Moves other cases into the region, and then out of it by each need in turn.
  void try_contexts(Strikes& strikes, size_t count) {
    for (const Case& context : supply_.draw(count)) {
      const std::optional<Case> inside = strikes.region.moved_inside(context, ++choices_);
      if (!inside || !claim(*inside, strikes)) continue;
      for (const Need& need : strikes.region.needs()) {
        const Case outside = need.cured(*inside);
        // Such as a window, which reaches the kernel as a mask. check_indirect_cases() is for those.
        const auto is_inside = [&](const Restated& restated) { return strikes.region.has(restated.c); };
        if (std::ranges::any_of(restatements_of(outside), is_inside)) continue;
        if (laboratory_.read(outside) == Reading::fails && shares_a_boundary(outside, strikes.region, need))
          claim(outside, strikes);
      }
    }
  }

  // A size that only other cases than the base depend on has had no scan, so its boundary is still rough.
  void sharpen() {
    for (Strikes& strikes : strikes_) {
      for (const size_t index : when_.parameters()) {
        const std::string& name = parameters()[index].name;
        if (!contains(size_names(), name) || std::ranges::count(strikes.region.needs(), name, &Need::name) > 0)
          continue;
        const std::optional<Case> base = smallest_that_depends_on(name, strikes.cases);
        if (!base) continue;
        const Need need = scan_size(*base, name, laboratory_);
        if (need.period > 0) strikes.periods[name] = need.period;
        for (const Value& value : need.failing) claim(with_value(*base, name, value), strikes);
      }
    }
    learn();
  }

  std::optional<Case> smallest_that_depends_on(const std::string& name, const std::vector<Case>& cases) {
    std::optional<Case> found;
    for (const Case& c : cases) {
      const Case small = with_value(c, name, 1.0), large = with_value(c, name, 4096.0);
      const bool depends = !when_.holds({&small}) || !when_.holds({&large});
      if (depends && (!found || bytes_needed(c) < bytes_needed(*found))) found = c;
    }
    return found;
  }

  void check_fresh_cases() {
    std::vector<Case> cases;
    for (const Case& c : supply_.draw(drawn_for_a_check)) {
      const bool is_inside = when_.holds({&c});
      const Region& region = strikes_[++choices_ % strikes_.size()].region;
      if (is_inside || choices_ % 3 == 0) cases.push_back(is_inside ? c : region.moved_inside(c, choices_).value_or(c));
    }
    std::ranges::copy(supply_.suite, std::back_inserter(cases));
    for (const Case& c : cases) {
      if (!when_.holds({&c})) continue;
      const auto own = std::ranges::find_if(strikes_, [&](const Strikes& each) { return each.region.has(c); });
      if (claim(c, own == strikes_.end() ? strikes_.front() : *own) || laboratory_.read(c) == Reading::passes)
        fresh_.emplace(case_id(c), c);
    }
  }

  void check_indirect_cases() {
    if (others_.empty()) {
      others_ = supply_.draw(drawn_for_indirect_cases);
      others_.insert(others_.begin(), supply_.suite.begin(), supply_.suite.end());
    }
    std::map<std::string, size_t> tries;
    for (const Case& c : others_) {
      const std::optional<Restated> restated = when_.holds({&c}) ? std::nullopt : restatement_within(when_, c);
      if (!restated || ++tries[restated->way] > tries_of_a_restatement || laboratory_.read(c) != Reading::fails)
        continue;
      if (laboratory_.read(restated->c) == Reading::fails) indirect_.push_back(c);
    }
  }

  Reach conclusion() {
    learn();
    for (const Case& c : indirect_) claimed_.insert(case_id(c));
    std::ranges::copy(given_, std::back_inserter(indirect_));
    Reach reach{when_, describe_indirect_cases(when_, indirect_, others_)};
    reach.is_cut_short = is_cut_short_;
    reach.smallest = strikes_.front().region.base();
    for (const std::string& id : claimed_) reach.failures.push_back(laboratory_.run(parse_case_id(id)));
    std::ranges::copy_if(laboratory_.passes(), std::back_inserter(reach.passes),
                         [&](const Case& c) { return when_.holds({&c}); });
    for (const auto& [id, c] : fresh_) {
      reach.fresh_cases += when_.holds({&c});
      reach.fresh_failures += claimed_.contains(id);
    }
    return reach;
  }

  std::vector<Case> given_;
  Laboratory& laboratory_;
  const CaseSupply& supply_;
  std::vector<Strikes> strikes_;
  std::set<std::string> claimed_;
  std::map<std::string, Case> fresh_;
  std::vector<Case> indirect_;  ///< Failures outside the condition that make a call inside it.
  std::vector<Case> others_;    ///< Many cases, of which few have run.
  Condition when_;
  uint64_t choices_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace

std::optional<Reach> find_reach(std::vector<Case> failing, Laboratory& laboratory, const CaseSupply& supply) {
  return ReachFinder(std::move(failing), laboratory, supply).find();
}

}  // namespace attest
