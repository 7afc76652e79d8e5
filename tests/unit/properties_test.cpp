// Seeded: a failure names its input, and repeats.
#include <random>
#include <set>

#include "base/format.h"
#include "expr/clauses.h"
#include "inputs/layout.h"
#include "model/case_id.h"
#include "model/impossible.h"
#include "plan/plan.h"
#include "support/checks.h"

namespace attest {
namespace {

class Property : public testing::Test {
 protected:
  int64_t below(size_t bound) { return static_cast<int64_t>(random_() % bound); }

  Value any_value(const Parameter& parameter) {
    using Kind = Parameter::Kind;
    if (parameter.kind == Kind::choice) return static_cast<double>(below(parameter.choices.size()));
    if (parameter.kind == Kind::boolean) return static_cast<double>(below(2));
    if (parameter.name == "seqs") return formatted("{}/{}+{}x1/1..{}", below(9), below(99), 2 + below(9), 2 + below(9));
    if (parameter.kind == Kind::text) return formatted("{}+{}", 1 + below(9), 1 + below(3));
    const double size = std::ldexp(static_cast<double>(below(1 << 30)), static_cast<int>(below(40)) - 45);
    const double value = below(4) == 0 ? -size : size;
    return std::clamp(parameter.kind == Kind::real ? value : std::round(value), parameter.min, parameter.max) + 0.0;
  }

  Case any_case() {
    for (;;) {
      Settings settings;
      for (int64_t count = below(16); count > 0; --count) {
        const size_t index = below(parameters().size());
        settings.push_back({index, any_value(parameters()[index])});
      }
      if (Case c = resolve(settings); !why_impossible(c)) return c;
    }
  }

  /// A text with the fewest brackets that Python's precedence allows, and its value for one case.
  struct Printed {
    std::string text;
    double value = 0;
    int strength = 9;

    std::string within(int outer) const { return strength < outer ? "(" + text + ")" : text; }
  };

  Printed any_number(const Case& c, int depth) {
    const auto constant = static_cast<double>(below(20));
    if (depth == 0)
      return below(2) == 0 ? Printed{shortest(constant), constant} : Printed{"q_len", static_cast<double>(c.q_len)};
    const Printed a = any_number(c, depth - 1), b = any_number(c, static_cast<int>(below(depth)));
    const int64_t kind = below(3);
    const int strength = kind == 2 ? 6 : 5;
    const double values[] = {a.value + b.value, a.value - b.value, a.value * b.value};
    return {formatted("{} {} {}", a.within(strength), "+-*"[kind], b.within(strength + 1)), values[kind], strength};
  }

  Printed any_condition(const Case& c, int depth) {
    const auto truth = [](bool holds) { return holds ? 1.0 : 0.0; };
    if (depth == 0) {
      const Printed a = any_number(c, 2), b = any_number(c, 1);
      const Printed kinds[] = {
          {formatted("{} < {}", a.text, b.text), truth(a.value < b.value), 4},
          {formatted("{} != {}", a.text, b.text), truth(a.value != b.value), 4},
          {formatted("({}) in [{}, 3]", a.text, b.text), truth(a.value == b.value || a.value == 3), 4}};
      return kinds[below(3)];
    }
    const Printed a = any_condition(c, depth - 1), b = any_condition(c, static_cast<int>(below(depth)));
    const Printed kinds[] = {{a.within(1) + " or " + b.within(1), std::max(a.value, b.value), 1},
                             {a.within(2) + " and " + b.within(2), std::min(a.value, b.value), 2},
                             {"not " + a.within(3), 1 - a.value, 3}};
    return kinds[below(3)];
  }

  static Condition parsed(const std::string& text) { return {text, start_of_text("condition", text), {}}; }

  static void expect_parts_to_parse_alike(const Condition& whole, const Term& term, const Case& c) {
    EXPECT_EQ(parsed(whole.text_of(term)).holds({&c}), is_true(term, {&c})) << whole.text();
    if (!term.is_logical()) return;
    for (const Term& operand : term.operands) expect_parts_to_parse_alike(whole, operand, c);
  }

 private:
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): so that a failure repeats.
};

TEST_F(Property, AnIdGivesItsCaseBack) {
  for (int round = 0; round < 3000; ++round) {
    const Case c = any_case(), again = parse_case_id(case_id(c));
    for (const Parameter& parameter : parameters())
      ASSERT_EQ(parameter.get(again), parameter.get(c)) << parameter.name << " of " << case_id(c);
  }
}

TEST_F(Property, APrintedConditionAndEachOfItsPartsParseToTheSameMeaning) {
  for (int round = 0; round < 1000; ++round) {
    const Case c{.q_len = 1 + below(9)};
    const Printed printed = any_condition(c, 3);
    const Condition condition = parsed(printed.text);
    ASSERT_EQ(condition.holds({&c}), printed.value == 1) << printed.text << " where q_len is " << c.q_len;
    expect_parts_to_parse_alike(condition, condition.root(), c);
  }
}

TEST_F(Property, AParametersPrintedValueSelectsJustTheCasesThatHaveIt) {
  for (int round = 0; round < 200; ++round) {
    const Case c = any_case(), other = any_case();
    for (const Parameter& parameter : parameters()) {
      const Condition condition = parsed(parameter.name + " == " + literal_of(parameter.name, {&c}));
      ASSERT_TRUE(condition.holds({&c})) << condition.text();
      ASSERT_EQ(condition.holds({&other}), parameter.get(other) == parameter.get(c)) << condition.text();
    }
  }
}

TEST_F(Property, ShardsPartitionAnyPlan) {
  for (int round = 0; round < 30; ++round) {
    Strings ids(1 + below(60));
    std::ranges::generate(ids, [&] { return case_id(any_case()); });
    const int count = 1 + static_cast<int>(below(12));
    std::multiset<std::string> in_shards;
    for (int index = 1; index <= count; ++index) {
      std::ranges::reverse(ids);  // A case's shard does not depend on its place.
      for (const PlannedCase& planned : make_plan({ids, "", {index, count}}, source_path("cases")))
        in_shards.insert(planned.id);
    }
    const std::set whole(ids.begin(), ids.end());
    EXPECT_TRUE(std::ranges::equal(in_shards, whole)) << count << " shards of " << joined(ids, " ");
  }
}

TEST_F(Property, EveryLayoutKeepsItsValuesAndItsGaps) {
  for (int round = 0; round < 1000; ++round) {
    const Index shape = {1 + below(3), 1 + below(4), below(9), below(19)};
    const auto dtype = static_cast<DType>(below(4));
    const auto layout = static_cast<Layout>(below(names_of<Layout>().size()));
    SCOPED_TRACE(
        formatted("{} {} [{}, {}, {}, {}]", name_of(layout), name_of(dtype), shape[0], shape[1], shape[2], shape[3]));
    const Tensor tensor = allocate(dtype, shape, layout), plain = Tensor::contiguous(dtype, shape);
    fill_rows(plain, [&](int64_t, int64_t, int64_t, std::span<double> row) {
      std::ranges::generate(row, [&] { return below(256); });
    });
    fill_rows(tensor, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) { plain.read_row(b, h, s, row); });
    for_each_row(shape, [&](int64_t b, int64_t h, int64_t s) {
      for (int64_t d = 0; d < shape[3]; ++d) {
        ASSERT_EQ(tensor.at({b, h, s, d}), plain.at({b, h, s, d}));
        std::fill_n(tensor.address({b, h, s, d}), size_of(dtype), std::byte{0xff});
      }
    });
    const std::span bytes(tensor.storage->data(), tensor.storage->size());
    ASSERT_EQ(std::ranges::count(bytes, std::byte{0xff}), bytes.size());
  }
}

}  // namespace
}  // namespace attest
