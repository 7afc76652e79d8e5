#include "triage/needs.h"

#include <bit>

#include "triage/neighbours.h"

namespace attest {
namespace {

constexpr int64_t small_sizes = 9;
// A period of up to half of this shows in so many lengths in a row. A longer one shows only at the edges of tiles.
constexpr int64_t dense_window = 260;
constexpr int64_t longest_period = 1024;
constexpr size_t max_bisected_boundaries = 6;

bool is_a_length(const std::string& name) { return name == "q_len" || name == "kv_len" || name == "start_pos"; }

int64_t largest_scanned(const std::string& name) {
  if (name == "batch" || name.ends_with("_heads")) return 32;
  return name == "kv_len" ? 4096 : name.ends_with("_dim") || name == "page_size" ? 256 : 1024;
}

class SizeScan {
 public:
  SizeScan(const Case& base, const std::string& name, Laboratory& laboratory)
      : base_(base),
        name_(name),
        laboratory_(laboratory),
        own_(static_cast<int64_t>(std::get<double>(value_in(base, name)))) {}

  Need scan() {
    fails_[own_] = true;
    const int64_t least = name_ == "start_pos" || name_.starts_with("window_") ? 0 : 1;
    for (int64_t size = least; size <= small_sizes; ++size) attempt(size);
    for (int64_t tile = 8; tile <= largest_scanned(name_); tile *= 2) {
      for (const int64_t size : {tile * 3 / 4, tile - 1, tile, tile + 1}) attempt(size);
    }
    if (own_ > least) attempt(own_ - 1);
    attempt(own_ + 1);
    bisect_boundaries();
    return conclusion(is_a_length(name_) ? find_period() : 0);
  }

 private:
  Case sized(int64_t size) const { return with_value(base_, name_, static_cast<double>(size)); }

  Reading attempt(int64_t size) {
    const Case c = sized(size);
    const bool has_that_size = value_in(c, name_) == Value(static_cast<double>(size));
    const Reading found = has_that_size ? laboratory_.read(c) : Reading::none;
    if (found != Reading::none) fails_[size] = found == Reading::fails;
    return found;
  }

  // Round sizes come first, for kernels that refuse the others.
  void bisect(int64_t low, int64_t high) {
    while (high - low > 1) {
      const auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(low ^ (high - 1))));
      const int64_t middle = (high - 1) / step * step;
      if (attempt(middle) == Reading::none) return;
      (fails_[middle] == fails_[low] ? low : high) = middle;
    }
  }

  void bisect_boundaries() {
    std::vector<std::pair<int64_t, int64_t>> gaps;
    for (auto low = fails_.begin(), high = std::next(low); high != fails_.end(); low = high++) {
      if (low->second != high->second) gaps.emplace_back(low->first, high->first);
    }
    std::ranges::stable_sort(gaps, {}, [&](const auto& gap) { return std::abs(gap.first - own_); });
    gaps.resize(std::min(gaps.size(), max_bisected_boundaries));
    for (const auto& [low, high] : gaps) bisect(low, high);
  }

  bool repeats_after(int64_t period) const {
    const int64_t end = own_ + std::max(dense_window, 3 * period);
    std::map<int64_t, bool> by_remainder;
    for (const auto& [size, fails] : fails_) {
      if (size >= own_ && size <= end && by_remainder.try_emplace(size % period, fails).first->second != fails)
        return false;
    }
    return std::ranges::any_of(by_remainder, [](const auto& remainder) { return !remainder.second; });
  }

  int64_t find_period() {
    const auto passes_above = [&](const auto& tried) { return tried.first > own_ && !tried.second; };
    if (std::ranges::none_of(fails_, passes_above)) return 0;
    for (int64_t size = own_; size <= own_ + dense_window; ++size) attempt(size);
    for (int64_t period = 2; period <= longest_period; ++period) {
      if (!fails_.contains(own_ + period) || !repeats_after(period)) continue;
      attempt(own_ + 2 * period);
      attempt(own_ + 3 * period);
      if (repeats_after(period)) return period;
    }
    return 0;
  }

  // Sizes that fail far from the case's own, with passes between, are another fault's.
  Need conclusion(int64_t period) const {
    std::vector<Case> failing = {base_}, passing;
    for (const auto& [size, fails] : fails_) {
      if (size != own_) (fails ? failing : passing).push_back(sized(size));
    }
    Hints hints{{name_}};
    if (period > 0) hints.periods[name_] = period;
    Examples examples(failing, passing, hints);
    const Description range = examples.learner.around(examples.first(1), examples.wanted, examples.unwanted);
    Need need{.name = name_, .period = period};
    for (const size_t row : members(range.rows & examples.wanted))
      need.failing.push_back(value_in(failing[row], name_));
    const auto nearest = [](const std::vector<Value>& values, const Value& to) {
      return std::ranges::min(
          values, {}, [&](const Value& value) { return std::abs(std::get<double>(value) - std::get<double>(to)); });
    };
    std::vector<Value> cures;
    for (const size_t row : members(examples.unwanted - range.rows))
      cures.push_back(value_in(*examples.table[row].c, name_));
    if (cures.empty()) return need;
    need.range = learned_condition(range.text);
    need.cure = nearest(cures, need.failing.front());
    need.edge = nearest(need.failing, *need.cure);
    return need;
  }

  const Case& base_;
  const std::string& name_;
  Laboratory& laboratory_;
  int64_t own_;
  std::map<int64_t, bool> fails_;  ///< By size, of those that gave evidence.
};

std::vector<Value> values_to_try(const Parameter& parameter, const Case& base) {
  using Kind = Parameter::Kind;
  std::vector<Value> values = {parameter.default_in(base)};
  if (parameter.kind == Kind::text) return values;
  const double own = std::get<double>(parameter.get(base));
  if (parameter.kind == Kind::boolean) return {1 - own};
  for (size_t i = 0; i < parameter.choices.size(); ++i) values.emplace_back(static_cast<double>(i));
  if (parameter.name == "seed") return {0.0, own + 101, own + 1009, own + 10007};
  if (parameter.kind == Kind::choice || !parameter.is_set_in(base)) return values;
  for (const double amount : {0.0, -own, own / 16, own / 2, own * 2}) {
    if (amount >= parameter.min && amount <= parameter.max)
      values.emplace_back(parameter.kind == Kind::integer ? std::trunc(amount) : amount);
  }
  return values;
}

Need scan_values(const Case& base, const Parameter& parameter, Laboratory& laboratory) {
  Need need{parameter.name, {parameter.get(base)}};
  for (const Value& value : values_to_try(parameter, base)) {
    if (std::ranges::count(need.failing, value) > 0) continue;
    const bool is_default = value == parameter.default_in(base);
    const Reading found = laboratory.read(is_default ? altered(base, without_feature(base, parameter.name))
                                                     : with_value(base, parameter.name, value));
    if (found == Reading::fails) need.failing.push_back(value);
    if (found != Reading::passes || need.cure) continue;
    need.cure = value;
    need.is_cured_by_default = is_default;
  }
  return need;
}

// A value with which no other cure works brings a fault of its own.
void drop_other_faults(Need& need, const std::vector<Need>& all, const Case& base, Laboratory& laboratory) {
  const auto is_another_fault = [&](const Value& value) {
    bool still_fails = false;
    for (const Need& other : all) {
      if (!other.cure || other.name == need.name) continue;
      const Reading found = laboratory.read(other.cured(with_value(base, need.name, value)));
      if (found == Reading::passes) return false;
      still_fails |= found == Reading::fails;
    }
    return still_fails;
  };
  std::erase_if(need.failing, is_another_fault);
}

}  // namespace

bool Need::is_met_by(const Case& c) const {
  if (range) return range->holds({&c});
  if (name == "seqs") return c.is_serving_step();
  return std::ranges::count(failing, value_in(c, name)) > 0;
}

Case Need::cured(const Case& c) const {
  return is_cured_by_default ? altered(c, without_feature(c, name)) : with_value(c, name, cure.value());
}

const Strings& size_names() {
  static const Strings names = {"batch",    "q_heads",    "kv_heads",    "q_len",        "start_pos", "kv_len",
                                "head_dim", "v_head_dim", "window_left", "window_right", "page_size"};
  return names;
}

Need scan_size(const Case& base, const std::string& name, Laboratory& laboratory) {
  return SizeScan(base, name, laboratory).scan();
}

std::vector<Need> scan_parameters(const Case& base, Laboratory& laboratory) {
  Strings sizes = {"batch", "q_len", "kv_len"};
  for (const Size& size : sizes_of(base)) add_unique(sizes, size.name);
  std::vector<Need> needs;
  for (const Parameter& parameter : parameters()) {
    const bool is_set = parameter.is_set_in(base);
    const bool is_a_size = contains(sizes, parameter.name) && contains(size_names(), parameter.name);
    // Unusual values and edges can hide any fault, so they would all seem to be cures.
    const bool may_matter =
        is_set || parameter.name == "seed" || (!parameter.is_data && parameter.role != Parameter::Role::edge);
    Need need = is_a_size ? scan_size(base, parameter.name, laboratory) : Need();
    if (!need.cure && parameter.applies(base) && may_matter && (is_set || !is_a_size)) {
      Need of_values = scan_values(base, parameter, laboratory);
      if (!is_a_size || of_values.is_cured_by_default) need = std::move(of_values);
    }
    if (!need.name.empty()) needs.push_back(std::move(need));
  }
  for (Need& need : needs) {
    if (need.cure && !need.range) drop_other_faults(need, needs, base, laboratory);
  }
  return needs;
}

}  // namespace attest
