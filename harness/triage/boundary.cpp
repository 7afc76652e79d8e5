#include "triage/boundary.h"

#include <set>

#include "base/format.h"
#include "model/symptom.h"
#include "triage/laboratory.h"
#include "triage/neighbours.h"

namespace attest {
namespace {

constexpr int64_t max_refused_sizes = 32;
constexpr size_t max_tried_choices = 4;
constexpr const char* group_name = "q_heads/kv_heads";

class Boundary {
 public:
  Boundary(const Case& c, const Case& original, const Probe& probe)
      : case_(c), original_(original), probe_(probe), seen_(probe(c).outcome) {}

  Strings clauses() const {
    Strings found;
    const std::string lengths = length_relation();
    for (const Size& size : sizes()) {
      if (lengths.empty() || (size.name != "q_len" && size.name != "kv_len")) found.push_back(describe(size));
    }
    found.push_back(lengths);
    std::vector<const Parameter*> features = features_of(case_);
    if (case_.dtype == Case().dtype) features.push_back(&parameters()[*find_parameter("dtype")]);
    for (const Parameter* feature : features) {
      // Without it, the step's other parameters would go too.
      if (feature->name == "seqs") continue;
      if (const std::string need = describe(*feature); !need.empty()) found.push_back("only when " + need);
    }
    std::erase(found, "");
    return found;
  }

 private:
  Reading evidence(const Alteration& change) const {
    const auto other = changed(case_, change);
    const Outcome outcome = other ? probe_(*other).outcome : Outcome::unsupported;
    return outcome == Outcome::pass ? Reading::passes : fail_alike(outcome, seen_) ? Reading::fails : Reading::none;
  }

  bool passes(const Alteration& change) const { return evidence(change) == Reading::passes; }

  std::string length_relation() const {
    const auto lengths = [](int64_t q, int64_t kv) { return resized("q_len", q, "kv_len", kv); };
    const int64_t q = case_.q_len, kv = case_.kv_len;
    if (case_.has_cache() || std::max(q, kv) > 2 || evidence(lengths(q + 8, kv + 8)) != Reading::fails) return "";
    if (q == kv) return passes(lengths(9, 10)) && passes(lengths(10, 9)) ? "only when q_len == kv_len" : "";
    if (!passes(lengths(9, 9))) return "";
    return formatted("only when q_len {} kv_len", !passes(lengths(kv + 8, q + 8)) ? "!=" : q < kv ? "<" : ">");
  }

  // With grouped heads, the count of KV heads and the size of a group vary apart.
  std::vector<Size> sizes() const {
    std::vector<Size> all = sizes_of(case_);
    if (case_.group() > 1) *std::ranges::find(all, "q_heads", &Size::name) = {group_name, case_.group(), 2};
    return all;
  }

  Alteration resize(const Size& size, int64_t value) const {
    if (size.name == group_name) return resized("kv_heads", case_.kv_heads, "q_heads", value * case_.kv_heads);
    if (size.name == "kv_heads") return resized("kv_heads", value, "q_heads", value * case_.group());
    return resized(size.name, value);
  }

  std::string describe(const Size& size) const {
    int64_t below = size.value - 1;
    while (below >= std::max(size.least, size.value - max_refused_sizes) &&
           evidence(resize(size, below)) == Reading::none)
      --below;
    const bool has_floor = below >= size.least && passes(resize(size, below));
    const int64_t original =
        size.name == group_name
            ? original_.group()
            : static_cast<int64_t>(std::get<double>(parameters()[*find_parameter(size.name)].get(original_)));
    Strings passing;
    bool larger_fails = false;
    const int64_t next_tile = (size.value / 64 + 1) * 64;
    for (const int64_t larger : std::set{size.value + 1, 2 * size.value, next_tile, 2 * next_tile, original}) {
      const Reading found = larger > size.value ? evidence(resize(size, larger)) : Reading::none;
      if (found == Reading::passes && passing.size() < 2) passing.push_back(std::to_string(larger));
      larger_fails |= found == Reading::fails;
    }
    const std::string but = passing.empty() ? "" : " but not at " + joined(passing, " or ");
    if (!larger_fails && !passing.empty()) return formatted("at {} {}{}", size.name, size.value, but);
    if (!has_floor) return "";
    return formatted("from {} {}{}{}", size.name, size.value,
                     below + 1 < size.value ? formatted(" ({} passes)", below) : "", but);
  }

  std::string describe_choice(const Parameter& parameter) const {
    const Value own = parameter.get(case_);
    Strings failing;
    bool some_pass = false;
    for (size_t i = 0; i < parameter.choices.size(); ++i) {
      const Value value = static_cast<double>(i);
      const Reading found = value == own ? Reading::fails : evidence({{parameter.name, value}});
      if (found == Reading::fails) failing.push_back(parameter.choices[i]);
      some_pass |= found == Reading::passes;
    }
    if (!some_pass) return "";
    if (parameter.choices[0] == "none" && failing.size() + 1 == parameter.choices.size() && failing[0] != "none")
      return parameter.name;
    return parameter.name + (failing.size() == 1 ? " == " + failing[0] : " in [" + joined(failing, ", ") + "]");
  }

  std::string describe(const Parameter& parameter) const {
    const std::string& name = parameter.name;
    if (parameter.kind == Parameter::Kind::choice && parameter.choices.size() <= max_tried_choices && name != "op")
      return describe_choice(parameter);
    if (name == "seed" || !passes(without_feature(case_, name))) return "";
    if (parameter.kind == Parameter::Kind::boolean) return name;
    if (name == "kv_heads") return "kv_heads < q_heads";
    if (name == "v_head_dim") return "v_head_dim != head_dim";
    if (name == "scale" && case_.scale < 0 && passes({{name, -case_.scale}}))
      return evidence({{name, 0.0}}) == Reading::fails ? "scale <= 0" : "scale < 0";
    const bool is_amount = parameter.kind == Parameter::Kind::real || parameter.kind == Parameter::Kind::integer;
    return is_amount ? formatted("{} != {}", name, parameter.print(parameter.default_in(case_)))
                     : formatted("{} == {}", name, parameter.print(parameter.get(case_)));
  }

  const Case& case_;
  const Case& original_;
  const Probe& probe_;
  Outcome seen_;
};

}  // namespace

Strings find_boundary(const Case& smallest, const Case& original, const Probe& probe) {
  return Boundary(smallest, original, probe).clauses();
}

}  // namespace attest
