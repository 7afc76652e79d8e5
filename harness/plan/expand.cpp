#include "plan/expand.h"

#include "text/format.h"

namespace attest {
namespace {

constexpr double max_combinations = 1e7;

/// One value from each axis.
using Choice = std::vector<size_t>;

Settings settings_for(const Matrix& matrix, const Choice& choice) {
  Settings settings = matrix.fixed;
  for (size_t axis = 0; axis < choice.size(); ++axis) {
    const Settings& chosen = matrix.axes[axis][choice[axis]];
    settings.insert(settings.end(), chosen.begin(), chosen.end());
  }
  return settings;
}

void for_each_combination(const Matrix& matrix, const std::function<void(const Choice&)>& visit) {
  double combinations = 1;
  for (const Axis& axis : matrix.axes) combinations *= static_cast<double>(axis.size());
  if (combinations > max_combinations) {
    throw InputError(matrix.location, formatted("this matrix has {:.3g} combinations; the limit is {}", combinations,
                                                shortest(max_combinations)));
  }
  Choice choice(matrix.axes.size());
  for (size_t index = 0; index < static_cast<size_t>(combinations); ++index) {
    for (size_t axis = choice.size(), rest = index; axis-- > 0; rest /= matrix.axes[axis].size()) {
      choice[axis] = rest % matrix.axes[axis].size();
    }
    visit(choice);
  }
}

}  // namespace

void expand(const Matrix& matrix, const std::function<void(const Case&)>& visit) {
  bool any = false;
  for_each_combination(matrix, [&](const Choice& choice) {
    const Settings settings = settings_for(matrix, choice);
    const Case c = resolve(settings);
    if (!matrix.where.holds({&c})) return;
    require_possible(c, settings, matrix.location);
    any = true;
    visit(c);
  });
  if (!any) throw InputError(matrix.location, "'where' leaves no case in this matrix");
}

}  // namespace attest
