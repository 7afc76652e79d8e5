#include "base/format.h"
#include "cli/flags.h"
#include "expect/verdict.h"
#include "expr/clauses.h"
#include "model/case_id.h"
#include "protocol/json_fields.h"
#include "render/terminal.h"
#include "results/status.h"

namespace attest {
namespace {

struct ExplainFlags {
  std::string id;
  ElsewhereFlags elsewhere;
  LaneFlags lanes;
  RuleFlags rules;
  bool json = false;
};

struct RuleDecision {
  const Rule* rule = nullptr;
  bool in_scope = false;
  Decision decision;
};

struct Explanation {
  const Lane* lane = nullptr;
  std::optional<Result> result;  ///< Judged by today's rules.
  std::vector<RuleDecision> rules;
};

bool has_test(const Report& report, const std::string& id) {
  return std::ranges::any_of(report.results,
                             [&](const Result& result) { return result.is_test() && result.case_id == id; });
}

// `c` is null for another runner's test.
Explanation explain_on(const std::string& id, const Case* c, const Lane& lane, const Report& report,
                       const Rules& rules) {
  Explanation explanation{&lane};
  const Result* found = report.find(id, lane.name);
  const Subject subject{c, &lane, nullptr, found};
  if (found != nullptr) explanation.result.emplace(*found).join(ruling_on(*found, matching_rules(rules, subject)));
  for (const Rule& rule : rules) {
    const bool in_scope = rule.scope.holds(subject);
    explanation.rules.push_back({&rule, in_scope, decide(in_scope ? rule.when : rule.scope, subject)});
  }
  std::ranges::stable_sort(explanation.rules, std::greater(),
                           [](const RuleDecision& d) { return d.decision.holds + d.in_scope; });
  return explanation;
}

Json described(const Explanation& explanation) {
  Json json = {{"lane", explanation.lane->name}, {"rules", Json::array()}};
  if (const auto& result = explanation.result)
    json.update({{"outcome", name_of(result->outcome)}, {"verdict", name_of(result->verdict)}});
  for (const auto& [rule, in_scope, decision] : explanation.rules) {
    json["rules"].push_back({{"id", rule->id},
                             {"where", rule->location.label()},
                             {"matches", decision.holds},
                             {"in_scope", in_scope},
                             {"clauses", decision.clauses},
                             {"expect", rule->expect_text()},
                             {"issue", rule->issue}});
  }
  return json;
}

void describe(const Explanation& explanation, Document& page) {
  page.heading(formatted("{} ({})", explanation.lane->name, describe_lane(*explanation.lane)));
  if (const auto& result = explanation.result) {
    const std::string cause = result->rule.empty() ? result->near_rule : "by " + result->rule;
    page.item(formatted("{} in the report: {}{}", name_of(result->outcome), name_of(result->verdict),
                        cause.empty() ? "" : ", " + cause));
  }
  if (explanation.rules.empty() || !explanation.rules.front().decision.holds) page.item("No rule matches.");
  const Source* other_file = nullptr;
  for (const auto& [rule, in_scope, decision] : explanation.rules) {
    if (decision.holds) {
      Strings details = {rule->issue + (rule->reason.empty() ? "" : ": " + rule->reason)};
      for (const std::string& clause : decision.clauses) details.push_back("because " + clause);
      page.item(formatted("MATCHES {} ({}): expects {}{}", rule->id, rule->location.label(), rule->expect_text(),
                          rule->sometimes ? ", sometimes" : ""),
                details);
    } else if (in_scope) {
      page.item(formatted("not {}: {}", rule->id, joined(decision.clauses, "; ")));
    } else if (std::exchange(other_file, rule->location.source.get()) != rule->location.source.get()) {
      page.item(formatted("not the rules of {}: {}", other_file->name, joined(decision.clauses, "; ")));
    }
  }
}

int explain(const ExplainFlags& flags) {
  const Backends backends;
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  std::vector<Report> reports = flags.elsewhere.read(backends.vocabulary());
  const bool is_test = std::ranges::any_of(reports, [&](const Report& report) { return has_test(report, flags.id); });
  const Case c = is_test ? Case() : parse_case_id(flags.id);
  const std::string id = is_test ? flags.id : case_id(c);
  if (!reports.empty() && !flags.lanes.lanes.backends.empty())
    throw InputError("--as gives the lanes, so --backend cannot; leave one out");
  if (reports.empty())
    reports.push_back(
        {.lanes = Runner(resolve_lanes(flags.lanes.lanes, backends, expectations.variables()), {}).lanes()});
  Json json = {{"case", id}, {"lanes", Json::array()}};
  Document page(Document::Style::text);
  page.paragraph(id);
  for (const Report& report : reports) {
    for (const Lane& lane : report.lanes) {
      if (!lane.absent.empty())
        throw std::runtime_error(formatted("{} is absent: {}\nGive its facts with --as.", lane.name, lane.absent));
      const Explanation explanation = explain_on(id, is_test ? nullptr : &c, lane, report, expectations.rules);
      json["lanes"].push_back(described(explanation));
      describe(explanation, page);
    }
  }
  print(flags.json ? dump(json, 1) + "\n" : page.text());
  return exit_ok;
}

}  // namespace

Command explain_command() {
  const auto flags = std::make_shared<ExplainFlags>();
  return Command{
      "explain",
      "Say which rules match a case on which lanes, and which clause decided",
      {"attest explain sdpa:causal=top_left,scale=-0.3", "attest explain sdpa:dtype=f16 --as nightly/report.json"},
      {{"id", &flags->id, "ID", "A case id, or a test's in the report that --as gives", true}},
      [flags](const Invocation&) { return explain(*flags); }}
      .with(flags->elsewhere.options())
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with({json_option(flags->json)});
}

}  // namespace attest
