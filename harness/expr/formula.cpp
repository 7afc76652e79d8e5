#include "expr/formula.h"

#include "base/format.h"
#include "model/parameter.h"

namespace attest {
namespace {

// Writes `x == a or x == b` as `x in [a, b]`, and `x != a and x != b` as `x not in [a, b]`.
Strings with_lists(const Tests& tests, const std::string& sign, const char* word) {
  const auto listable = [&](const Test* test) {
    return test->atom->sign == sign && !find_parameter(test->atom->value);
  };
  Strings texts, listed;
  for (const Test* test : tests) {
    const std::string& name = test->atom->name;
    Strings values;
    for (const Test* other : tests) {
      if (listable(test) && listable(other) && other->atom->name == name) values.push_back(other->atom->value);
    }
    if (values.size() < 2) {
      texts.push_back(test->atom->text());
    } else if (!contains(listed, name)) {
      listed.push_back(name);
      texts.push_back(formatted("{} {} [{}]", name, word, joined(values, ", ")));
    }
  }
  return texts;
}

// The lane's facts first, then the parameters in the table's order.
std::string all_of(Tests tests) {
  std::ranges::stable_sort(tests, {}, [](const Test* test) { return find_parameter(test->atom->name); });
  return joined(with_lists(tests, "!=", "not in"), " and ");
}

Bits rows_of(const Formula& formula, Bits Test::* side) {
  const size_t size = ((formula.all.empty() ? formula.any[0][0] : formula.all[0])->*side).size();
  const auto intersection = [&](const Tests& tests) {
    Bits rows = ~Bits(size);
    for (const Test* test : tests) rows &= test->*side;
    return rows;
  };
  Bits alternatives = formula.any.empty() ? ~Bits(size) : Bits(size);
  for (const Tests& clause : formula.any) alternatives |= intersection(clause);
  return alternatives & intersection(formula.all);
}

template <class Item>
void drop_needless(const Formula& formula, std::vector<Item>& items, size_t keep) {
  for (size_t i = items.size(); i-- > 0 && items.size() > keep;) {
    Item item = std::move(items[i]);
    items.erase(items.begin() + i);
    if (formula.terms() == 0 || !formula.separates()) items.insert(items.begin() + i, std::move(item));
  }
}

}  // namespace

size_t Formula::terms() const {
  size_t count = all.size();
  for (const Tests& clause : any) count += clause.size();
  return count;
}

std::string Formula::text() const {
  Tests single;
  Strings longer;
  for (const Tests& clause : any) {
    clause.size() == 1 ? single.push_back(clause[0]) : longer.push_back(all_of(clause));
  }
  Strings alternatives = with_lists(single, "==", "in");
  alternatives.insert(alternatives.end(), longer.begin(), longer.end());
  if (all.empty() || any.empty()) return all_of(all) + joined(alternatives, " or ");
  return all_of(all) + " and " + (alternatives.size() > 1 ? "(" + joined(alternatives, " or ") + ")" : alternatives[0]);
}

bool Formula::separates() const {
  return rows_of(*this, &Test::wanted).all() && rows_of(*this, &Test::unwanted).none();
}

void Formula::drop_needless_terms() {
  drop_needless(*this, all, 0);
  for (Tests& clause : any) drop_needless(*this, clause, 1);
  drop_needless(*this, any, 1);
}

void Formula::prefer_earlier(const std::vector<Test>& tests) {
  const auto improve = [&](Tests& clause) {
    for (const Test*& slot : clause) {
      const Test* const found = slot;
      for (slot = tests.data(); slot != found && !separates();) ++slot;
    }
  };
  improve(all);
  for (Tests& clause : any) improve(clause);
}

}  // namespace attest
