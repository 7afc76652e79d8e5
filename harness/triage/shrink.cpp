#include "triage/shrink.h"

#include <bit>
#include <set>

#include "model/symptom.h"
#include "run/memory.h"
#include "triage/neighbours.h"

namespace attest {
namespace {

constexpr double fully_checkable_bytes = 1e8;
// A fault that needs more sequences than this is about their number, and trying each would take hundreds of calls.
constexpr int64_t most_stretches = 16;

// Small sizes, those around tile edges, and those with the same tail as `value`. Faults are seldom monotonic in a size.
std::set<int64_t> ladder(int64_t least, int64_t value) {
  std::set<int64_t> rungs = {0, 1, 5, 6};
  for (int64_t tile = 2; tile < value; tile *= 2)
    rungs.insert({tile - 1, tile, tile + 1, value % tile, value % tile + tile});
  std::erase_if(rungs, [&](int64_t rung) { return rung < least || rung >= value; });
  return rungs;
}

class Shrinker {
 public:
  Shrinker(Case& c, const Probe& probe) : case_(c), probe_(probe), symptom_(symptom_of(probe(c))) {}

  void shrink() {
    descend();
    if (!has_wrong_values(probe_(case_).outcome)) return;
    // One fault may give a wrong value at one size and NaN at another. It is the same fault if all that cures the
    // first cures the second.
    for (const Alteration& change : single_steps()) {
      if (cures(change, case_)) cures_.push_back(change);
    }
    if (!cures_.empty()) descend();
  }

 private:
  std::vector<Alteration> single_steps() const {
    std::vector<Alteration> steps;
    for (const Parameter* feature : features_of(case_)) steps.push_back(without_feature(case_, feature->name));
    for (const Size& size : sizes_of(case_)) {
      if (size.value > size.least) steps.push_back(resized(size.name, size.value - 1));
    }
    return steps;
  }

  bool cures(const Alteration& change, const Case& c) const {
    const auto other = changed(c, change);
    return other && probe_(*other).outcome == Outcome::pass;
  }

  bool fails_the_same(const Case& c) const {
    const Result result = probe_(c);
    if (symptom_of(result) == symptom_) return true;
    return !cures_.empty() && has_wrong_values(result.outcome) &&
           std::ranges::all_of(cures_, [&](const Alteration& change) { return cures(change, c); });
  }

  bool take(const Alteration& change) {
    const auto other = changed(case_, change);
    if (!other || !fails_the_same(*other)) return false;
    case_ = *other;
    return true;
  }

  // Sizes of 1 come first, as each that is taken makes all later probes cheaper.
  void descend() {
    Case before;
    do {
      before = case_;
      for (const Size& size : sizes_of(case_)) {
        if (size.value > size.least) take(resized(size.name, size.least));
      }
      shorten_sequences();
      lower_together();
      for (const Size& listed : sizes_of(case_)) {
        const auto sizes = sizes_of(case_);
        const auto size = std::ranges::find(sizes, listed.name, &Size::name);
        if (size != sizes.end()) lower(size->least, size->value, [&](int64_t n) { return resized(listed.name, n); });
      }
      shorten_steps();
      for (const Parameter* feature : features_of(case_)) {
        if (feature->name != "checked_rows" || bytes_needed(case_) < fully_checkable_bytes)
          take(without_feature(case_, feature->name));
      }
    } while (case_ != before);
  }

  // Taking off powers of two keeps a size aligned, for kernels that refuse other sizes.
  void lower(int64_t least, int64_t value, const std::function<Alteration(int64_t)>& change_to) {
    int64_t passing = least - 1;
    for (const int64_t rung : ladder(least, value)) {
      if (take(change_to(rung))) {
        value = rung;
        break;
      }
      passing = rung;
    }
    for (int64_t step = std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(value - passing, 0))); step > 0;
         step /= 2) {
      if (value - step > passing && take(change_to(value - step))) value -= step;
    }
  }

  // For faults that need equal lengths, or a certain group size.
  void lower_together() {
    if (const int64_t group = case_.group(); group > 1)
      lower(1, case_.kv_heads, [&](int64_t n) { return resized("kv_heads", n, "q_heads", n * group); });
    if (case_.q_len == case_.kv_len && !case_.has_cache() && !case_.is_serving_step())
      lower(1, case_.q_len, [&](int64_t n) { return resized("q_len", n, "kv_len", n); });
  }

  // Drops ever smaller stretches of them, and then lowers the lengths of those that are left.
  void shorten_sequences() {
    const auto step_of = [](const std::vector<Lengths>& all) { return Alteration{{"seqs", Sequences(all).text()}}; };
    for (int64_t stretch = (case_.seqs.size() + 1) / 2; stretch > 0; stretch /= 2) {
      for (int64_t first = 0; first + stretch <= case_.seqs.size() && stretch < case_.seqs.size();) {
        std::vector<Lengths> fewer = case_.seqs.all();
        fewer.erase(fewer.begin() + first, fewer.begin() + first + stretch);
        if (!take(step_of(fewer))) first += stretch;
        if (case_.seqs.size() / stretch > most_stretches) break;
      }
    }
    if (case_.seqs.size() > most_stretches) {
      const auto decodes = [&](int64_t n) { return step_of(std::vector<Lengths>(n, {1, 1})); };
      lower(1, case_.seqs.size() + 1, decodes);
      return;
    }
    for (int64_t b = 0; b < case_.seqs.size(); ++b) {
      const auto with = [&](Lengths lengths) {
        std::vector<Lengths> all = case_.seqs.all();
        all[b] = lengths;
        return step_of(all);
      };
      // Fewer keys than queries would be an edge, and so perhaps another fault.
      const Lengths before = case_.seqs[b];
      lower(1, before.queries, [&](int64_t n) { return with({n, before.keys}); });
      const int64_t queries = case_.seqs[b].queries;
      lower(std::max<int64_t>(queries, 1), before.keys, [&](int64_t n) { return with({queries, n}); });
    }
  }

  void shorten_steps() {
    for (size_t i = split(case_.steps, '+').size(); !case_.steps.empty() && i-- > 0;) {
      Strings fewer = split(case_.steps, '+'), shorter = fewer;
      fewer.erase(fewer.begin() + i);
      shorter[i] = "1";
      if (fewer.empty() || !take({{"steps", joined(fewer, "+")}})) take({{"steps", joined(shorter, "+")}});
    }
  }

  Case& case_;
  const Probe& probe_;
  std::string symptom_;
  std::vector<Alteration> cures_;
};

}  // namespace

void shrink(Case& c, const Probe& probe) { Shrinker(c, probe).shrink(); }

}  // namespace attest
