#include "plan/expand.h"

#include "base/format.h"

namespace attest {
namespace {

constexpr double max_combinations = 1e7;
constexpr double max_total_combinations = 1e8;

std::vector<size_t> axis_sizes(const CaseMatrix& matrix) {
  std::vector<size_t> sizes;
  sizes.reserve(matrix.axes.size());
  for (const Axis& axis : matrix.axes) sizes.push_back(axis.size());
  return sizes;
}

size_t strength_of(const CaseMatrix& matrix) {
  return matrix.cover == 0 ? matrix.axes.size() : std::min(matrix.cover, matrix.axes.size());
}

double combinations_of(const CaseMatrix& matrix) {
  return combinations_to_cover(axis_sizes(matrix), strength_of(matrix));
}

void for_each_choice(const CaseMatrix& matrix, const std::function<void(const Choice&)>& visit) {
  const std::vector<size_t> sizes = axis_sizes(matrix);
  const size_t strength = strength_of(matrix);
  if (strength < sizes.size()) {
    const auto allowed = [&](const Choice& choice) {
      if (matrix.where.text().empty()) return true;
      const Case c = resolve(settings_for(matrix, choice));
      return matrix.where.holds({&c});
    };
    return cover(sizes, strength, allowed, visit);
  }
  Choice choice(sizes.size());
  for (size_t index = 0, count = static_cast<size_t>(combinations_of(matrix)); index < count; ++index) {
    for (size_t axis = sizes.size(), rest = index; axis-- > 0; rest /= sizes[axis]) choice[axis] = rest % sizes[axis];
    visit(choice);
  }
}

}  // namespace

void refuse_oversized(const std::vector<CaseMatrix>& matrices) {
  double total = 0;
  for (const CaseMatrix& matrix : matrices) {
    const double combinations = combinations_of(matrix);
    if (combinations > max_combinations) {
      throw InputError(matrix.location,
                       formatted("this matrix has {:.3g} combinations{}, and the limit is {}{}", combinations,
                                 matrix.cover == 0 ? "" : " to cover", shortest(max_combinations),
                                 matrix.cover == 0 ? "; try 'cover: pairs'" : ""));
    }
    total += combinations;
    if (total > max_total_combinations) {
      throw InputError(matrix.location,
                       formatted("with this one, the matrices have more than the limit of {} combinations",
                                 shortest(max_total_combinations)));
    }
  }
}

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
