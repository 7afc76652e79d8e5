// `expect add` and `expect prune`.
#include "audit/add_rule.h"
#include "audit/evidence.h"
#include "base/date.h"
#include "base/format.h"
#include "cli/rule_check.h"
#include "cli/untried.h"
#include "expect/rule_file.h"
#include "protocol/json_fields.h"
#include "results/json.h"
#include "results/status.h"

namespace attest {
namespace {

struct ExpectFlags {
  Strings reports;
  RuleFlags rules;
  HistoryFlags history;
  CheckFlags check;
  Rule rule;
  std::string filter;
  std::string to;
  Strings expect;
  std::string signature;
  double max_error = 0;
  bool partial = false;
  bool dry_run = false;
  bool json = false;
};

// No file is written until every edit has been checked.
int finish(const ExpectFlags& flags, const std::vector<RuleEditor>& editors, const Strings& notes, Json json) {
  std::string diff;
  for (const RuleEditor& editor : editors) diff += editor.diff();
  if (!flags.dry_run) std::ranges::for_each(editors, &RuleEditor::write);
  json.update({{"diff", diff}, {"notes", notes}, {"written", !flags.dry_run && !editors.empty()}});
  print(flags.json ? dump(json, 1) + "\n"
                   : printable(diff + (diff.empty() ? "" : "\n") + joined(notes, "\n")) +
                         (flags.dry_run && !editors.empty() ? "\nNothing was written.\n" : "\n"));
  return exit_ok;
}

std::string shipped_rules_hint() {
  return formatted("the shipped rules are not yours to edit. Copy them first: cp -rL {} expectations",
                   shell_quoted(Installation().expectations().string()));
}

RuleRequest request_of(const ExpectFlags& flags, Vocabulary vocabulary, const std::vector<Report>& reports) {
  RuleRequest request{
      .rule = flags.rule, .rules = flags.rules.are_shipped() ? "expectations" : flags.rules.path(), .to = flags.to};
  Rule& rule = request.rule;
  refuse_placeholder(rule.issue, start_of_text("--issue", rule.issue));
  if (!rule.expires.empty()) rule.expires = parse_date(rule.expires, start_of_text("--expires", rule.expires));
  if (!rule.expires.empty() && rule.expires < utc_date())
    throw InputError(formatted("--expires {} is in the past", rule.expires));
  if (!flags.signature.empty()) rule.signatures = {flags.signature};
  if (flags.max_error != 0) rule.max_error = flags.max_error;
  for (const std::string& name : flags.expect.empty() ? Strings() : split(joined(flags.expect, ","), ',')) {
    const auto outcome = enum_from<Outcome>(lowercase(trimmed(name)));
    if (!outcome || !is_failure(*outcome)) throw InputError(unknown_name("failing outcome", name, failure_names()));
    rule.expect.push_back(*outcome);
  }
  for (const Report& report : reports) {
    for (const Lane& lane : report.lanes) {
      for (const std::string& fact : optional_facts(lane)) vocabulary.declare(fact);
    }
  }
  if (!flags.filter.empty())
    request.filter = Condition(flags.filter, start_of_text("--filter", flags.filter), vocabulary);
  if (request.rules.empty() && request.to.empty()) throw InputError("--expectations none needs --to FILE");
  return request;
}

int add(const ExpectFlags& flags) {
  const Vocabulary vocabulary = Backends().vocabulary();
  const std::vector<Report> reports = read_reports(flags.reports);
  RuleRequest request = request_of(flags, vocabulary, reports);
  const bool is_new = !flags.rules.path().empty() && !exists(flags.rules.path());
  if (is_new && request.to.empty() && has_yaml_extension(request.rules)) request.to = request.rules;
  Expectations existing = is_new ? Expectations() : flags.rules.load(vocabulary);
  ResultTable table(reports);
  if (flags.rules.are_shipped()) {
    // ./expectations replaces the shipped rules, so starting it must lose none that is in use.
    const auto in_use = [&](const Rule& rule) { return table.excused(rule, table.matching(rule)).any(); };
    if (flags.to.empty() && std::ranges::any_of(existing.rules, in_use)) {
      throw InputError("some of these failures are known, and " + shipped_rules_hint());
    }
    existing.files.clear();
  }
  if (!flags.rule.sometimes)
    request.check = [&](const Bits& rows) { return check_on_lane(reports, table, rows, existing.rules, flags.check); };
  std::optional<AddedRule> added = add_rule(request, table, existing, vocabulary);
  if (!added) return finish(flags, {}, {"There is no new failure to add a rule for."}, Json::object());
  added->notes.push_back(formatted("{} covers {}.", added->id, counted(added->failures, "failure")));
  return finish(flags, {added->editor}, added->notes,
                {{"id", added->id}, {"when", added->when}, {"failures", added->failures}});
}

bool follows_a_comment(const Location& where) {
  const std::string_view text = where.source->text;
  return trimmed(text.substr(line_start(text, line_start(text, where.offset) - 1))).starts_with('#');
}

// One that excuses a failure in these reports still has a use.
const Rule* idle_companion_of(const Rule& rule, const Rules& rules, ResultTable& table) {
  const auto found = std::ranges::find(rules, companion_id(rule.id), &Rule::id);
  if (found == rules.end() || found->location.source != rule.location.source ||
      found->location.offset < rule.location.offset)
    return nullptr;
  return found->sometimes && found->issue == rule.issue && table.excused(*found, table.matching(*found)).none()
             ? &*found
             : nullptr;
}

int prune(const ExpectFlags& flags) {
  if (flags.rules.are_shipped() && !flags.dry_run) throw InputError(shipped_rules_hint());
  const Vocabulary vocabulary = Backends().vocabulary();
  const Expectations expectations = flags.rules.load(vocabulary);
  const std::vector<Report> reports = read_reports(flags.reports);
  const Untried untried = untried_cases(reports, flags.partial);
  Evidence evidence(reports, untried, vocabulary);
  if (const auto database = flags.history.open_or_default()) {
    History history(*database);
    evidence.consult(history, expectations.rules);
  }
  std::vector<RuleEditor> editors;
  Strings notes, removed, narrowed;
  const Source* open_file = nullptr;
  for (const Rule& rule : expectations.rules) {
    if (contains(removed, rule.id)) continue;
    const std::optional<Review> review = evidence.review(rule, evidence.table().matching(rule));
    if (!review || (rule.sometimes && !flags.rule.sometimes && review->finding.kind != Finding::Kind::stale)) continue;
    if ((rule.sometimes && !flags.rule.sometimes) || (!review->remove && review->narrower.empty())) {
      notes.push_back(formatted("Kept {}{}: {}", rule.id, rule.sometimes ? " (--sometimes prunes it)" : "",
                                review->finding.message));
      continue;
    }
    if (std::exchange(open_file, rule.location.source.get()) != rule.location.source.get())
      editors.emplace_back(Location{rule.location.source}, vocabulary);
    if (review->remove) {
      editors.back().remove(rule);
      removed.push_back(rule.id);
      if (const Rule* companion = idle_companion_of(rule, expectations.rules, evidence.table())) {
        editors.back().remove(*companion);
        removed.push_back(companion->id);
        notes.push_back(formatted("Removed {}, which goes with {}.", companion->id, rule.id));
      }
    } else {
      editors.back().set_condition(rule, review->narrower);
      editors.back().set_cases(rule, review->cases);
      narrowed.push_back(rule.id);
    }
    notes.push_back(formatted("{} {}: {}", review->remove ? "Removed" : "Narrowed", rule.id, review->finding.message));
    if (review->remove && follows_a_comment(rule.location))
      notes.back() += " The comment above it is kept; check that it still fits.";
  }
  if (editors.empty()) notes.emplace_back("There is nothing to prune.");
  return finish(flags, editors, notes, {{"removed", removed}, {"narrowed", narrowed}});
}

// Of several commands that edit a file at once, one wins each time, and the others begin again with what it wrote.
int until_undisturbed(int (*edit)(const ExpectFlags&), const ExpectFlags& flags) {
  constexpr int max_tries = 100;
  for (int tries = 1;; ++tries) {
    try {
      return edit(flags);
    } catch (const ChangedMeanwhile&) {
      if (tries == max_tries) throw;
    }
  }
}

Command editing_command(Command command, ExpectFlags& flags) {
  command.options.insert(command.options.begin(), {"reports", &flags.reports, "REPORT", "The results to go by", true});
  return command.with(flags.rules.options())
      .with({{"--dry-run", &flags.dry_run, "", "Only show the diff"}, json_option(flags.json)});
}

}  // namespace

Command expect_command() { return {"expect", "Add and prune rules, from reports"}; }

Command expect_add_command() {
  const auto flags = std::make_shared<ExpectFlags>();
  return editing_command(
             {"expect add",
              "Add a rule for the new failures, with a condition that is found by experiment on their lane",
              {"attest expect add attest-out --issue https://github.com/pytorch/pytorch/issues/183484"},
              {{"--issue", &flags->rule.issue, "URL", "Who tracks the failures", true},
               {"--filter", &flags->filter, "COND", "Only the failures for which the condition holds"},
               {"--expect", &flags->expect, "OUTCOME", "Only the failures with this outcome; repeatable"},
               {"--signature", &flags->signature, "TEXT", "Only the failures whose message has this text"},
               {"--max-error", &flags->max_error, "N", "Only mismatches of at most N times the bound"},
               {"--sometimes", &flags->rule.sometimes, "", "The cases are flaky, so their own passes do not count"},
               {"--id", &flags->rule.id, "ID", "The rule's name"},
               {"--reason", &flags->rule.reason, "TEXT", "Why they fail (default: the first failure's message)"},
               {"--expires", &flags->rule.expires, "DATE", "When `audit` starts to complain"},
               {"--to", &flags->to, "FILE",
                "The file to add to (default: the one with the narrowest scope that fits)"}},
              [flags](const Invocation&) { return until_undisturbed(add, *flags); }},
             *flags)
      .with(flags->check.options());
}

Command expect_prune_command() {
  const auto flags = std::make_shared<ExpectFlags>();
  return editing_command(
      {"expect prune",
       "Remove the rules whose cases pass, and narrow those whose cases pass in part",
       {"attest expect prune nightly/*/report.json --dry-run"},
       {{"--sometimes", &flags->rule.sometimes, "", "Also prune rules that say `sometimes`"},
        {"--partial", &flags->partial, "", "Also prune rules of which the reports lack some cases"},
        flags->history.option(
            "Keep the rules that this history shows to be flaky (default: attest-history.db if it exists; or none)")},
       [flags](const Invocation&) { return until_undisturbed(prune, *flags); }},
      *flags);
}

}  // namespace attest
