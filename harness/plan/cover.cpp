// Greedy: each new choice starts from an uncovered combination, and fills the other axes to cover the most.
#include "plan/cover.h"

#include <algorithm>

#include "model/hash.h"

namespace attest {
namespace {

constexpr size_t unset = ~size_t{0};
constexpr size_t max_completions = 4096;

/// The combinations of values of some axes.
struct Group {
  std::vector<size_t> axes;
  std::vector<bool> covered;
};

class Coverer {
 public:
  Coverer(const std::vector<size_t>& sizes, size_t strength, const std::function<bool(const Choice&)>& allowed)
      : sizes_(sizes), allowed_(allowed), groups_of_axis_(sizes.size()) {
    add_groups({}, 1, strength);
    // The largest group sets the least number of choices; the others fit into those.
    std::ranges::stable_sort(groups_, std::greater(), [](const Group& group) { return group.covered.size(); });
    for (const Group& group : groups_) {
      for (const size_t axis : group.axes) groups_of_axis_[axis].push_back(&group);
    }
  }

  void run(const std::function<void(const Choice&)>& visit) {
    for (const Group& group : groups_) {
      for (size_t combination = 0; combination < group.covered.size(); ++combination) {
        if (group.covered[combination]) continue;
        Choice choice(sizes_.size(), unset);
        for (size_t i = group.axes.size(), rest = combination; i-- > 0; rest /= sizes_[group.axes[i]]) {
          choice[group.axes[i]] = rest % sizes_[group.axes[i]];
        }
        if (!complete(choice)) continue;
        for (Group& other : groups_) other.covered[combination_in(other, choice)] = true;
        visit(choice);
      }
    }
  }

 private:
  void add_groups(const std::vector<size_t>& axes, size_t combinations, size_t strength) {
    if (axes.size() == strength) return groups_.push_back({axes, std::vector<bool>(combinations)});
    for (size_t next = axes.empty() ? 0 : axes.back() + 1; next < sizes_.size(); ++next) {
      std::vector<size_t> more = axes;
      more.push_back(next);
      add_groups(more, combinations * sizes_[next], strength);
    }
  }

  size_t combination_in(const Group& group, const Choice& choice) const {
    size_t index = 0;
    for (const size_t axis : group.axes) {
      if (choice[axis] == unset) return unset;
      index = index * sizes_[axis] + choice[axis];
    }
    return index;
  }

  size_t random_below(size_t bound) { return mix(++draws_) % bound; }

  // Gives the axis its most useful value; with `keep_allowed`, among those that leave the whole choice allowed.
  void improve(Choice& choice, size_t axis, bool keep_allowed) {
    size_t best = choice[axis];
    int64_t best_gain = -1;
    for (size_t step = 0, start = random_below(sizes_[axis]); step < sizes_[axis]; ++step) {
      choice[axis] = (start + step) % sizes_[axis];
      const int64_t gain = std::ranges::count_if(groups_of_axis_[axis], [&](const Group* group) {
        const size_t combination = combination_in(*group, choice);
        return combination != unset && !group->covered[combination];
      });
      if (gain <= best_gain || (keep_allowed && !allowed_(choice))) continue;
      best = choice[axis];
      best_gain = gain;
    }
    choice[axis] = best;
  }

  bool complete(Choice& choice) {
    std::vector<size_t> open;
    double completions = 1;
    for (size_t axis = 0; axis < choice.size(); ++axis) {
      if (choice[axis] != unset) continue;
      open.push_back(axis);
      completions *= static_cast<double>(sizes_[axis]);
      std::swap(open.back(), open[random_below(open.size())]);
    }
    for (const size_t axis : open) improve(choice, axis, false);
    if (allowed_(choice)) return true;
    // Any allowed completion will do as a start: try all of them if they are few, else a sample.
    const bool all = completions <= max_completions;
    for (size_t attempt = 0; attempt < (all ? static_cast<size_t>(completions) : max_completions); ++attempt) {
      size_t rest = attempt;
      for (const size_t axis : open) {
        choice[axis] = all ? rest % sizes_[axis] : random_below(sizes_[axis]);
        rest /= sizes_[axis];
      }
      if (!allowed_(choice)) continue;
      for (const size_t axis : open) improve(choice, axis, true);
      return true;
    }
    return false;
  }

  const std::vector<size_t>& sizes_;
  const std::function<bool(const Choice&)>& allowed_;
  std::vector<Group> groups_;
  std::vector<std::vector<const Group*>> groups_of_axis_;
  uint64_t draws_ = 0;
};

}  // namespace

void cover(const std::vector<size_t>& sizes, size_t strength, const std::function<bool(const Choice&)>& allowed,
           const std::function<void(const Choice&)>& visit) {
  Coverer(sizes, strength, allowed).run(visit);
}

double combinations_to_cover(const std::vector<size_t>& sizes, size_t strength) {
  std::vector<double> of_size(strength + 1);
  of_size[0] = 1;
  for (const size_t size : sizes) {
    for (size_t k = strength; k > 0; --k) of_size[k] += of_size[k - 1] * static_cast<double>(size);
  }
  return of_size[strength];
}

}  // namespace attest
