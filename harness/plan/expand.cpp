#include "plan/expand.h"

#include "text/format.h"

namespace attest {
namespace {

constexpr double max_combinations = 1e7;

void for_each_choice(const CaseMatrix& matrix, const std::function<void(const Choice&)>& visit) {
  std::vector<size_t> sizes;
  sizes.reserve(matrix.axes.size());
  for (const Axis& axis : matrix.axes) sizes.push_back(axis.size());
  const size_t strength = matrix.cover == 0 ? sizes.size() : std::min(matrix.cover, sizes.size());
  const double combinations = combinations_to_cover(sizes, strength);
  if (combinations > max_combinations) {
    throw InputError(matrix.location,
                     formatted("this matrix has {:.3g} combinations, and the limit is {}{}", combinations,
                               shortest(max_combinations), matrix.cover == 0 ? "; try 'cover: pairs'" : ""));
  }
  if (strength < sizes.size()) {
    const auto allowed = [&](const Choice& choice) {
      if (matrix.where.text().empty()) return true;
      const Case c = resolve(settings_for(matrix, choice));
      return matrix.where.holds({&c});
    };
    return cover(sizes, strength, allowed, visit);
  }
  Choice choice(sizes.size());
  for (size_t index = 0; index < static_cast<size_t>(combinations); ++index) {
    for (size_t axis = sizes.size(), rest = index; axis-- > 0; rest /= sizes[axis]) choice[axis] = rest % sizes[axis];
    visit(choice);
  }
}

}  // namespace

Settings settings_for(const CaseMatrix& matrix, const Choice& choice) {
  Settings settings = matrix.fixed;
  for (size_t axis = 0; axis < choice.size(); ++axis) {
    const Settings& chosen = matrix.axes[axis][choice[axis]];
    settings.insert(settings.end(), chosen.begin(), chosen.end());
  }
  return settings;
}

void expand(const CaseMatrix& matrix, const std::function<void(const Case&)>& visit) {
  bool any = false;
  EffectTracker effects;
  for_each_choice(matrix, [&](const Choice& choice) {
    const Settings settings = settings_for(matrix, choice);
    const Case c = resolve(settings);
    if (!matrix.where.holds({&c})) return;
    require_possible(c, settings, matrix.location);
    effects.note(c, std::span(settings).subspan(matrix.inherited));
    any = true;
    visit(c);
  });
  if (!any) throw InputError(matrix.location, "'where' leaves no case in this matrix");
  effects.require_some_effect();
}

}  // namespace attest
