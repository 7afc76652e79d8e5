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
    const Result& first = table_.result(wanted_.find_first());
    const Checked checked = request_.check && !first.is_test() ? request_.check(wanted_) : Checked();
    if (!checked.note.empty()) notes_.push_back(checked.note);
    const std::string frame = conjunction(anchor(file), checked.when ? adopt(checked, file) : infer(file));
    const std::string condition = conjunction(frame, rule_.when.text());
    const std::string when = condition.empty() ? "true" : condition;
    const auto is_taken = [&](const std::string& id) { return std::ranges::count(existing_.rules, id, &Rule::id) > 0; };
    if (is_taken(rule_.id)) throw InputError(formatted("there is a rule '{}' already", rule_.id));
    if (rule_.id.empty())
      rule_.id = unused_name(name_of(rule_.expect.front()) + "-" + slug(Path(rule_.issue).stem().string()), is_taken);
    if (rule_.reason.empty())
      rule_.reason =
          printable(first_line(first.diagnosis.empty() ? first.message : first.diagnosis.text).substr(0, 160));
    note_overridden_rules();
    RuleEditor editor(file.start, vocabulary_);
    editor.add(rule_, when);
    if (companion_) {
      companion_->id = unused_name(companion_id(rule_.id), is_taken);
      companion_->reason = formatted("The fault of {}, where it may hide or take another form.", rule_.id);
      editor.add(*companion_, conjunction(frame, companion_->when.text()));
    }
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
    others_ = open - wanted_;
    unwanted_ = table_.with(Outcome::pass) | table_.excused(rule_, others_);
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

  // A command line changes from one machine to the next, and the name that the user gave it does not.
  const char* kernel_fact() const {
    const Lane& lane = table_.lane(wanted_.find_first());
    const bool is_named = contains(lane.backend, ":") && !lane.name.starts_with(lane.backend);
    return is_named && lane.profile.empty() ? "lane" : "backend";
  }

  Bits ran() const { return table_.failures() | table_.with(Outcome::pass); }

  // A new file is for what all the reports' lanes have in common: nothing shows that the failure reaches further.
  RuleFile new_file(Path path) {
    const bool on_cpu = table_.lane(wanted_.find_first()).facts.platform == "cpu";
    std::string scope, name = "rules";
    for (const std::string fact : {"platform", kernel_fact(), "arch"}) {
      const std::string clause = on_cpu && fact == "arch" ? "" : shared(fact, ran());
      scope = conjunction(scope, clause);
      if (!clause.empty() && fact != kernel_fact()) name = slug(*table_.subjects()[wanted_.find_first()].fact(fact));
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
    return shared(kernel_fact(), ran() & table_.subjects().select(file.scope));
  }

  // Takes the experiments' limits. They were on one lane, so it returns what tells that from the reports' other lanes.
  std::string adopt(Checked checked, const RuleFile& file) {
    const Bits inside = table_.subjects().select(*checked.when) & table_.subjects().select(file.scope);
    const Bits own_passes = table_.where(table_.with(Outcome::pass) & inside,
                                         [&](size_t row) { return &table_.lane(row) == checked.lane; });
    for (const size_t row : members(own_passes)) checked.passes.push_back(*table_.case_of(row));
    CheckedRules rules = rules_from(checked, request_.rule, table_.results(wanted_));
    rule_ = std::move(rules.core);
    companion_ = std::move(rules.companion);
    if (const Bits own = wanted_ & table_.subjects().select(rule_.when); own.any())
      rule_.cases = table_.count_cases(own);
    if (rule_.sometimes) {
      notes_.emplace_back(
          "Some such cases pass, so the rule says `sometimes`, and a fix will not turn the run red. After the fix, "
          "run `attest expect prune --sometimes`.");
    }
    if (rules.left_out > 0)
      notes_.push_back(formatted("{} there with another outcome will be new.", counted(rules.left_out, "failure")));
    return separate_from(((table_.with(Outcome::pass) - own_passes) | table_.excused(rule_, others_)) & inside).text;
  }

  Inferred separate_from(const Bits& unwanted) {
    const std::optional<Inferred> inferred = Learner(table_.subjects(), vocabulary_).infer(wanted_, unwanted);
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
    return *inferred;
  }

  std::string infer(const RuleFile& file) {
    std::string condition = separate_from(unwanted_ & table_.subjects().select(file.scope)).text;
    std::set<const Lane*> failing;
    for (const size_t row : members(wanted_)) failing.insert(&table_.lane(row));
    if (std::ranges::any_of(members(unwanted_), [&](size_t row) { return failing.contains(&table_.lane(row)); }))
      return condition;
    // With no pass on the failing lanes, the simplest condition would excuse every case there.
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
  std::optional<Rule> companion_;
  Bits wanted_;
  Bits others_;  ///< The new failures that the request leaves out.
  Bits unwanted_;
  Strings notes_;
};

}  // namespace

std::optional<AddedRule> add_rule(const RuleRequest& request, ResultTable& table, const Expectations& existing,
                                  const Vocabulary& vocabulary) {
  return Adder(request, table, existing, vocabulary).add();
}

}  // namespace attest
