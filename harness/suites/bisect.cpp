#include "suites/bisect.h"

#include "base/format.h"

namespace attest {
namespace {

// tests/a.py::Case::test_b[x] and tests.a.Case::test_b[x] are one test.
std::string dotted(const std::string& name) {
  const size_t parameters = std::min(name.find('['), name.size());
  std::string plain = "." + name.substr(0, parameters);
  if (const size_t extension = plain.find(".py::"); extension != std::string::npos) plain.erase(extension, 3);
  std::ranges::replace_if(plain, [](char c) { return c == ':' || c == '/'; }, '.');
  plain.erase(std::ranges::unique(plain, [](char a, char b) { return a == '.' && b == '.'; }).begin(), plain.end());
  return plain + name.substr(parameters);
}

size_t find_victim(const Steps& steps, const std::string& victim) {
  const std::string wanted = dotted(victim);
  Strings tests, fitting;
  size_t found = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].is_import) continue;
    if (steps[i].name == victim) return i;
    tests.push_back(steps[i].name);
    // A node id counts from pytest's root, which may lie below the folder that the name counts from.
    const std::string name = dotted(steps[i].name);
    if (name.ends_with(wanted) || wanted.ends_with(name)) fitting.push_back(steps[found = i].name);
  }
  if (fitting.empty()) throw InputError(printable(unknown_name("test", victim, tests)));
  if (fitting.size() == 1) return found;
  throw InputError(printable(
      formatted("--victim fits {}, such as {} and {}", counted(fitting.size(), "test"), fitting[0], fitting[1])));
}

}  // namespace

Bisection bisect(TestSuite& suite, const std::string& victim) {
  const Steps steps = suite.steps();
  const size_t position = find_victim(steps, victim);
  const auto sequence_of = [&](const Subset& subset) {
    Steps chosen;
    for (const size_t i : subset) chosen.push_back(steps[i]);
    chosen.push_back(steps[position]);
    return chosen;
  };
  Bisection bisection{.victim = steps[position].name,
                      .predecessors = static_cast<size_t>(std::count_if(
                          steps.begin(), steps.begin() + position, [](const Step& step) { return !step.is_import; }))};
  bool ever_ran = false;
  const auto after = [&](const Subset& subset) {
    const std::optional<bool> fails = suite.last_fails(sequence_of(subset));
    ever_ran |= fails.has_value();
    if (!fails && subset.size() == position)
      bisection.found.record.note = "after all its predecessors it is skipped, or the run ends before it";
    return fails.value_or(false);
  };
  try {
    investigate({.alone = [&] { return std::vector<bool>{after({})}; }, .after = after, .predecessors = position},
                bisection.found);
    if (bisection.found.cause == Cause::deterministic && position > 0 &&
        !bisection.found.record.in_order.count(after(all_below(position))))
      bisection.found.record.note = "it passes in the suite, so it needs an earlier test";
    if (!ever_ran)
      throw InputError(
          printable(formatted("{} never ran: it is skipped, or the command ends before it", bisection.victim)));
  } catch (const Interrupted& error) {
    if (!bisection.found.cause) throw;
    bisection.stopped = error.what();
  }
  if (bisection.found.cause == Cause::order_dependent) bisection.sequence = sequence_of(bisection.found.polluters);
  return bisection;
}

}  // namespace attest
