#include "audit/against.h"

#include "base/format.h"
#include "system/program.h"

namespace attest {
namespace {

constexpr auto given_up = Finding::Kind::coverage_given_up;

std::string git(const Path& folder, Strings arguments, const std::string& ref) {
  arguments.insert(arguments.begin(), {"git", "-C", folder, "--literal-pathspecs"});
  const ProgramOutput output = run_program(arguments);
  if (output.status == 0) return output.out;
  throw InputError(formatted("--against {}: in {}, git says: {}", printable(ref), folder.string(),
                             printable(first_line(output.err))));
}

// How the rule of the same name in the same file has changed. `weaker` is set by changes that excuse no further case.
Strings changes_to(const Rule& rule, const Rules& before, bool& weaker) {
  const auto old = std::ranges::find_if(before, [&](const Rule& other) {
    return other.id == rule.id &&
           Path(other.location.source->name).filename() == Path(rule.location.source->name).filename();
  });
  if (old == before.end()) return {};
  const bool later = !old->expires.empty() && (rule.expires.empty() || rule.expires > old->expires);
  const std::pair<const char*, bool> keys[] = {{"the file's when", old->scope.text() != rule.scope.text()},
                                               {"when", old->when.text() != rule.when.text()},
                                               {"expect", old->expect != rule.expect},
                                               {"signature", old->signatures != rule.signatures},
                                               {"max_error", old->max_error != rule.max_error},
                                               {"max_wrong", old->max_wrong != rule.max_wrong},
                                               {"sometimes (added)", rule.sometimes && !old->sometimes},
                                               {"expires (put off)", later}};
  weaker = later || (rule.sometimes && !old->sometimes);
  Strings changed;
  for (const auto& [key, differs] : keys) {
    if (differs) changed.emplace_back(key);
  }
  return changed;
}

Findings requirements_given_up(const Expectations& before, const Expectations& now) {
  Findings findings;
  for (const Requirement& old : before.requirements) {
    const auto keeps = [&](const Requirement& other) {
      return other.scope.text() == old.scope.text() && other.lanes.text() == old.lanes.text() &&
             other.when.text() == old.when.text() && other.at_least >= old.at_least;
    };
    if (std::ranges::any_of(now.requirements, keeps)) continue;
    findings.push_back(
        {given_up, false, old.id, Path(old.location.source->name).filename(),
         formatted("The requirement of {}{} is gone, lowered or reworded.", counted(old.at_least, "case"),
                   old.when.text().empty() ? "" : " with " + old.when.text())});
  }
  return findings;
}

}  // namespace

Path export_from_git(const std::string& ref, const Path& path, const Path& into) {
  const Path real = canonical(path), folder = is_directory(real) ? real : real.parent_path();
  const std::string commit =
      first_line(git(folder, {"rev-parse", "--verify", "--end-of-options", ref + "^{commit}"}, ref));
  create_directories(into);
  for (const std::string& name :
       split(git(folder, {"ls-tree", "-r", "-z", "--name-only", commit, "--", "."}, ref), '\0')) {
    if (!has_yaml_extension(name) && folder / name != real) continue;
    create_directories((into / name).parent_path());
    write_file_atomically(into / name, git(folder, {"cat-file", "blob", commit + ":./" + name}, ref));
  }
  return is_directory(real) ? into : into / real.filename();
}

Findings rules_given_up(const Expectations& before, const Expectations& now, KnownCases& known_cases,
                        const std::vector<AuditedLane>& given, const Vocabulary& vocabulary) {
  std::vector<const Rule*> all;
  for (const Rules* rules : {&before.rules, &now.rules}) {
    for (const Rule& rule : *rules) all.push_back(&rule);
  }
  std::vector<std::map<std::string, Bits>> lost(now.rules.size());
  for (const AuditedLane& audited : given.empty() ? imagine_lanes(all, vocabulary).lanes : given) {
    std::vector<std::pair<const Rule*, Bits>> earlier;
    for (const Rule& rule : before.rules) {
      if (Bits rows = known_cases.matching(rule, audited); rows.any()) earlier.emplace_back(&rule, std::move(rows));
    }
    for (size_t i = 0; i < now.rules.size(); ++i) {
      const Rule& rule = now.rules[i];
      Bits rows = known_cases.matching(rule, audited);
      for (auto old = earlier.begin(); old != earlier.end() && rows.any(); ++old) {
        if (subsumes(*old->first, rule)) rows -= old->second;
      }
      if (rows.any()) lost[i].try_emplace(audited.arch(), rows.size()).first->second |= rows;
    }
  }
  Findings findings = requirements_given_up(before, now);
  for (size_t i = 0; i < now.rules.size(); ++i) {
    const Rule& rule = now.rules[i];
    bool weaker = false;
    const Strings changed = changes_to(rule, before.rules, weaker);
    const std::string changes = changed.empty() ? "" : " Changed: " + joined(changed, ", ") + ".";
    if (lost[i].empty()) {
      if (weaker) findings.push_back(advice(given_up, rule, "A fix will go unnoticed for longer." + changes));
      continue;
    }
    Strings parts;
    for (const auto& [arch, rows] : lost[i])
      parts.push_back(counted(rows.count(), "case") + " on " + (arch == "any" ? "any arch" : arch));
    findings.push_back(advice(
        given_up, rule,
        formatted("It newly {} {}, such as {}.{}", rule.skips() ? "skips" : "excuses " + rule.expect_text() + " in",
                  joined(parts, ", "), known_cases.id(lost[i].begin()->second.find_first()), changes)));
  }
  return findings;
}

std::optional<Finding> cases_given_up(const Strings& before, const Strings& now, const std::string& source) {
  std::set<std::string_view> gone(before.begin(), before.end());
  for (const std::string& id : now) gone.erase(id);
  if (gone.empty()) return std::nullopt;
  return Finding{given_up, false, "(cases)", source,
                 formatted("It no longer has {}, such as {}.", counted(gone.size(), "case"), *gone.begin())};
}

}  // namespace attest
