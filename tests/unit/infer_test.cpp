#include <random>

#include "base/format.h"
#include "expect/rule_file.h"
#include "expect/verdict.h"
#include "expr/clauses.h"
#include "expr/learner.h"
#include "model/parameter.h"
#include "results/result_table.h"
#include "results/verdicts.h"
#include "support/checks.h"
#include "support/simulated.h"

namespace attest {
namespace {

const Vocabulary vocabulary = lane_vocabulary({}, {"caps.flash", "version.torch"});

Report all_passing(const std::string& suite, const std::vector<Lane>& lanes) {
  return simulate(suite_ids(suite), lanes, [](auto&, auto&) { return Outcome::pass; });
}

Bits rows_of(SubjectTable& table, const std::string& text) { return table.select(Condition(text, {}, vocabulary)); }

TEST(Infer, GivesUpPastItsLimitOfTerms) {
  const Report report = all_passing("smoke", {simulated_lane("cuda", "sm90", true)});
  ResultTable table(report);
  Learner learner(table.subjects(), vocabulary);
  Bits scattered(table.size());
  for (size_t row = 0; row < table.size(); row += 7) scattered.set(row);
  const Bits simple = rows_of(table.subjects(), "dtype == f16 and q_len > 16");
  EXPECT_GT(learner.infer(scattered, ~scattered).value().terms, 10);
  EXPECT_FALSE(learner.infer(scattered, ~scattered, 10));
  EXPECT_FALSE(learner.infer(scattered, ~scattered, 2));
  EXPECT_EQ(learner.infer(simple, ~simple, 2).value().terms, 2);
}

// Equalities and thresholds on values that occur, joined in any way.
std::string random_condition(SubjectTable& table, size_t terms, std::mt19937_64& random) {
  if (terms > 1) {
    const std::string rest = random_condition(table, terms - 1, random), one = random_condition(table, 1, random);
    return formatted("({}) {} {}", rest, random() % 2 == 0 ? "and" : "or", one);
  }
  const Strings common = {"q_len", "kv_len", "head_dim", "q_heads",  "batch",
                          "dtype", "causal", "mask",     "backward", "scale"};
  const Parameter& parameter = parameters()[random() % 2 == 0 ? random() % parameters().size()
                                                              : *find_parameter(common[random() % common.size()])];
  if (parameter.name == "ordinary") return random_condition(table, 1, random);  // It is short for many terms.
  const std::vector<size_t> samples = table.samples(parameter.name);
  const Strings signs = {"==", "!=", "<", "<=", ">", ">="};
  const std::string& sign = signs[random() % (parameter.kind <= Parameter::Kind::real ? 6 : 2)];
  return formatted("{} {} {}", parameter.name, sign,
                   literal_of(parameter.name, table[samples[random() % samples.size()]]));
}

TEST(Infer, RecoversHiddenConditionsOfUpToThreeTermsAndNeverCoversAPass) {
  const Report report = all_passing("pr", {{"a"}});
  ResultTable results(report);
  SubjectTable& table = results.subjects();
  Learner learner(table, vocabulary);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  int tried = 0, as_short = 0;
  while (tried < 500) {
    const size_t terms = 1 + tried % 3;
    const std::string hidden = random_condition(table, terms, random);
    const Bits failing = rows_of(table, hidden);
    if (failing.none() || failing.all()) continue;
    ++tried;
    const Inferred inferred = learner.infer(failing, ~failing).value_or(Inferred{"false", 9});
    ASSERT_TRUE(rows_of(table, inferred.text) == failing) << hidden << " became " << inferred.text;
    as_short += inferred.terms <= terms;
  }
  EXPECT_EQ(as_short, tried);
}

TEST(Infer, PrefersCausesThatReadWell) {
  const Report report =
      all_passing("pr", {simulated_lane("rocm", "gfx1101", false), simulated_lane("rocm", "gfx942", true)});
  ResultTable results(report);
  Learner learner(results.subjects(), vocabulary);
  const auto inferred_for = [&](const std::string& hidden) {
    const Bits failing = rows_of(results.subjects(), hidden);
    return learner.infer(failing, ~failing).value_or(Inferred()).text;
  };
  EXPECT_EQ(inferred_for("arch == 'gfx1101' and dtype == bf16"), "not caps.flash and dtype == bf16");
  for (const char* text : {"dropout > 0", "scale < 0", "kv_len % 64 != 0 and causal == top_left", "q_len > kv_len"})
    EXPECT_EQ(inferred_for(text), text);
  const std::string longer = "dtype == f16 and causal == top_left and backward or mask == bool and q_len > 64 or alibi";
  EXPECT_TRUE(rows_of(results.subjects(), inferred_for(longer)) == rows_of(results.subjects(), longer));
}

TEST(Infer, GivesUpOnRowsThatNothingTellsApart) {
  const std::vector<Report> twice(2, all_passing("smoke", {{"a"}}));
  ResultTable results(twice);
  const Bits first = Bits(results.size()).set(0);
  EXPECT_FALSE(Learner(results.subjects(), vocabulary).infer(first, ~first));
}

TEST(Table, JudgesAsTheRunnerDoes) {
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  Report report =
      simulate(suite_ids("smoke"),
               {simulated_lane("rocm", "gfx1101", false), simulated_lane("cuda", "sm90", true, "2.15"), {"bare"}},
               [&](auto&, auto&) { return static_cast<Outcome>(random() % 13); });
  ResultTable table(report);
  std::string text = "version: 1\nrules:\n";
  const Strings facts = {"true", "not caps.flash", "version.torch < '2.15'", "(arch == 'sm90' or q_len * kv_len > 900)",
                         "lane != 'bare'"};
  const Strings expects = {"skip", "mismatch", "[error, crash]", "nonfinite, sometimes: true", "error, signature: x"};
  for (int i = 0; i < 60; ++i) {
    text += formatted(
        "- {{id: r{}, when: '{}', expect: {}, issue: a/b#1}}\n", i,
        joined(split(conjunction(random_condition(table.subjects(), 1 + i % 3, random), facts[random() % 5]), '\''),
               "\""),
        expects[random() % 5]);
  }
  const Rules rules = read_rule_file(start_of_text("r.yaml", text), vocabulary).rules;
  judge_report(report, {.rules = rules});
  for (size_t row = 0; row < table.size(); ++row) {
    Result one = report.results[row];
    one.join(ruling_on(one, matching_rules(rules, table.subjects()[row])));
    ASSERT_EQ(std::tie(one.verdict, one.rule, one.near_rule),
              std::tie(report.results[row].verdict, report.results[row].rule, report.results[row].near_rule));
  }
}

}  // namespace
}  // namespace attest
