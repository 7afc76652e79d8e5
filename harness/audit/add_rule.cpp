#include "audit/add_rule.h"

#include <set>

#include "audit/limits.h"
#include "base/format.h"
#include "expect/rule_file.h"
#include "expect/verdict.h"
#include "expr/clauses.h"
#include "expr/learner.h"
#include "model/settings.h"

namespace attest {
namespace {

constexpr size_t terms_of_one_cause = 6;

std::string slug(std::string_view text) {
  std::string plain = lowercase(text);
  std::ranges::replace_if(plain, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  return joined(words(plain), "-");
}

template <class Predicate>
std::string unused_name(const std::string& name, Predicate is_taken) {
  std::string candidate = name;
  for (int n = 2; is_taken(candidate); ++n) candidate = formatted("{}-{}", name, n);
  return candidate;
}

class Adder {
 public:
  Adder(const RuleRequest& request, ResultTable& table, const Expectations& existing, const Vocabulary& vocabulary)
      : request_(request), table_(table), existing_(existing), vocabulary_(vocabulary), rule_(request.rule) {}

  std::optional<AddedRule> add() {
    choose_failures();
    if (wanted_.none()) return std::nullopt;
    const RuleFile file = choose_file();
    const std::string condition = conjunction(anchor(file), infer(file));
    const std::string when = condition.empty() ? "true" : condition;
    const auto is_taken = [&](const std::string& id) { return std::ranges::count(existing_.rules, id, &Rule::id) > 0; };
    if (is_taken(rule_.id)) throw InputError(formatted("there is a rule '{}' already", rule_.id));
    if (rule_.id.empty())
      rule_.id = unused_name(name_of(rule_.expect.front()) + "-" + slug(Path(rule_.issue).stem().string()), is_taken);
    const Result& first = table_.result(wanted_.find_first());
    if (rule_.reason.empty())
      rule_.reason =
          printable(first_line(first.diagnosis.empty() ? first.message : first.diagnosis.text).substr(0, 160));
    if (!first.is_test())
      notes_.emplace_back(
          "The condition fits the cases that ran. A wider suite, or `attest shrink`, may show a truer one.");
    note_overridden_rules();
    RuleEditor editor(file.start, vocabulary_);
    editor.add(rule_, when);
    return AddedRule{std::move(editor), rule_.id, when, wanted_.count(), notes_};
  }

 private:
  void choose_failures() {
    Bits open = table_.failures();
    for (const Rule& rule : existing_.rules) open -= table_.excused(rule, table_.matching(rule) & open);
    wanted_ = open & table_.subjects().select(request_.filter);
    if (rule_.expect.empty()) rule_.expect = table_.outcomes_among(wanted_);
    wanted_ = table_.excused(rule_, wanted_);
    rule_.expect = table_.outcomes_among(wanted_);
    if (wanted_.none()) return;
    fit_limits(rule_, table_.results(wanted_));
    rule_.cases = table_.count_cases(wanted_);
    // Other failures that it would excuse belong to other issues.
    unwanted_ = table_.with(Outcome::pass) | table_.excused(rule_, open - wanted_);
    if (rule_.sometimes) unwanted_ = table_.without_repeats_of(unwanted_, wanted_);
  }

  void note_overridden_rules() {
    for (const Rule& other : existing_.rules) {
      const Bits rows = table_.matching(other) & wanted_;
      if (rows.none()) continue;
      notes_.push_back(formatted(
          "{} ({}): for {}, {}. {}", other.id, other.location.label(), counted(rows.count(), "failure"),
          why_not_excused(other, table_.result(rows.find_first())),
          other.skips() ? "The new rule has no effect until you remove that one." : "The new rule now excuses them."));
    }
  }

  // "NAME == VALUE" if all the rows agree.
  std::string shared(const std::string& name, const Bits& rows) {
    const std::string value = literal_of(name, table_.subjects()[rows.find_first()]);
    const auto agrees = [&](size_t row) { return literal_of(name, table_.subjects()[row]) == value; };
    return !value.empty() && value != "\"\"" && std::ranges::all_of(members(rows), agrees) ? name + " == " + value : "";
  }

  Bits ran() const { return table_.failures() | table_.with(Outcome::pass); }

  // A new file is for what all the reports' lanes have in common: nothing shows that the failure reaches further.
  RuleFile new_file(Path path) {
    const bool on_cpu = table_.lane(wanted_.find_first()).facts.platform == "cpu";
    std::string scope, name = "rules";
    for (const std::string fact : {"platform", "backend", "arch"}) {
      const std::string clause = on_cpu && fact == "arch" ? "" : shared(fact, ran());
      scope = conjunction(scope, clause);
      if (!clause.empty() && fact != "backend") name = slug(*table_.subjects()[wanted_.find_first()].fact(fact));
    }
    if (path.empty()) {
      path = request_.rules /
             (unused_name(name, [&](const std::string& stem) { return exists(request_.rules / (stem + ".yaml")); }) +
              ".yaml");
    }
    const std::string text = "version: 1\n" + (scope.empty() ? "" : "when: " + yaml_scalar(scope) + "\n") + "rules:\n";
    return read_rule_file(start_of_text(path, text), vocabulary_).files.front();
  }

  // Of the files whose scope has all the failures, the one with the narrowest.
  RuleFile choose_file() {
    const Path named = !request_.to.empty() ? request_.to : is_regular_file(request_.rules) ? request_.rules : Path();
    if (!named.empty() && !exists(named)) return new_file(named);
    const std::vector<RuleFile> files = named.empty() ? existing_.files : load_expectations(named, vocabulary_).files;
    const RuleFile* best = nullptr;
    const auto width = [&](const RuleFile& file) {
      return std::pair(table_.subjects().select(file.scope).count(), -std::ssize(file.scope.facts()));
    };
    for (const RuleFile& file : files) {
      if (wanted_.is_subset_of(table_.subjects().select(file.scope)) && (best == nullptr || width(file) < width(*best)))
        best = &file;
    }
    if (best != nullptr) return *best;
    if (named.empty()) return new_file("");
    throw InputError(
        formatted("some of the failures are outside the 'when' of {}; name another file with --to", named.string()));
  }

  // Reports of one backend cannot show that any other fails too.
  std::string anchor(const RuleFile& file) {
    const bool is_scoped = contains(file.scope.facts(), "backend") || contains(file.scope.facts(), "lane");
    const auto names_a_lane = [&](const Rule& rule) {
      return rule.location.source->name == file.start.source->name &&
             (contains(rule.when.facts(), "backend") || contains(rule.when.facts(), "lane"));
    };
    if (is_scoped && std::ranges::none_of(existing_.rules, names_a_lane)) return "";
    return shared("backend", ran() & table_.subjects().select(file.scope));
  }

  std::string infer(const RuleFile& file) {
    const std::optional<Inferred> inferred =
        Learner(table_.subjects(), vocabulary_).infer(wanted_, unwanted_ & table_.subjects().select(file.scope));
    if (!inferred) {
      throw InputError(
          "no condition tells these failures from the passes: some case did both on lanes with the same facts. "
          "If it is flaky, add --sometimes");
    }
    if (inferred->terms > terms_of_one_cause) {
      notes_.push_back(
          formatted("{} terms suggest several causes. --filter, --expect and --signature pick the failures of one.",
                    inferred->terms));
    }
    std::set<const Lane*> failing;
    for (const size_t row : members(wanted_)) failing.insert(&table_.lane(row));
    if (std::ranges::any_of(members(unwanted_), [&](size_t row) { return failing.contains(&table_.lane(row)); }))
      return inferred->text;
    // With no pass on the failing lanes, the simplest condition would excuse every case there.
    std::string condition = inferred->text;
    if (const Case* c = table_.subjects()[wanted_.find_first()].c) {
      for (const Setting& setting : settings_of(*c))
        condition = conjunction(condition, shared(parameters()[setting.parameter].name, wanted_));
    } else {
      condition = conjunction(condition, conjunction(shared("suite", wanted_), shared("test", wanted_)));
    }
    notes_.emplace_back(
        "Nothing passed on the failing lanes, so the rule says what the failures share. A run of a suite gives a "
        "better one.");
    return condition;
  }

  const RuleRequest& request_;
  ResultTable& table_;
  const Expectations& existing_;
  const Vocabulary& vocabulary_;
  Rule rule_;
  Bits wanted_;
  Bits unwanted_;
  Strings notes_;
};

}  // namespace

std::optional<AddedRule> add_rule(const RuleRequest& request, ResultTable& table, const Expectations& existing,
                                  const Vocabulary& vocabulary) {
  return Adder(request, table, existing, vocabulary).add();
}

}  // namespace attest
