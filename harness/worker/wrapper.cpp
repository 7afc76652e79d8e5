#include "worker/wrapper.h"

namespace attest {
namespace {

constexpr size_t max_quoted_lines = 6;

constexpr std::pair<std::string_view, Outcome> known_findings[] = {
    {"Invalid ", Outcome::corruption},
    {"Uninitialized ", Outcome::corruption},
    {"Conditional jump or move depends on uninitialised", Outcome::corruption},
    {"Use of uninitialised value", Outcome::corruption},
    {"Error: Race reported", Outcome::nondeterministic},
    {"Warning: Race reported", Outcome::nondeterministic},
    {"Error: Potential ", Outcome::nondeterministic},
    {"Possible data race", Outcome::nondeterministic},
    {"Barrier error", Outcome::nondeterministic}};

std::optional<Outcome> finding_in(const std::string& line) {
  for (const auto& [start, outcome] : known_findings) {
    if (line.starts_with(start)) return outcome;
  }
  return std::nullopt;
}

bool is_finding(const std::string& line) { return finding_in(line).has_value(); }
bool is_tool_error(const std::string& line) { return line.starts_with("Error: ") && !is_finding(line); }

// A finding's further lines are indented.
std::string quoted_from(Strings::const_iterator line, Strings::const_iterator end) {
  Strings lines = {*line};
  for (++line;
       line != end && line->starts_with(' ') && lines.size() < max_quoted_lines && !contains(*line, "backtrace");
       ++line)
    lines.push_back(*line);
  return joined(lines, "\n");
}

// A finding of a kind that is not listed. Failed API calls count in the summary too, but a program may expect them.
std::string unlisted_finding(const WrappedRun& run) {
  const auto failed_calls = [](const Strings& lines) {
    return std::ranges::count_if(lines, [](const std::string& line) { return line.starts_with("Program hit "); });
  };
  const auto leak = std::ranges::find_if(run.lines, [](const std::string& line) {
    return line.starts_with("Leaked ") || contains(line, "definitely lost in loss record");
  });
  if (leak != run.lines.end()) return quoted_from(leak, run.lines.end());
  for (const std::string& line : run.lines) {
    const Strings parts = words(line);
    if (parts.size() > 2 && parts[1] == "SUMMARY:" &&
        parse_number(parts[2]).value_or(0) > static_cast<double>(failed_calls(run.start_up) + failed_calls(run.lines)))
      return line;
  }
  return run.exit && run.exit->status != 0 ? "it " + run.exit->describe() : "";
}

}  // namespace

std::optional<Judgement> tool_judgement(const WrappedRun& run, const Judgement& own) {
  const auto conclude = [&](Outcome outcome, std::string message) {
    if (is_failure(own.outcome)) message += "\nwithout the tool's word: " + first_line(own.message);
    return Judgement{.outcome = outcome,
                     .message = message,
                     .compared = own.compared && outcome != Outcome::not_run,
                     .where = own.where,
                     .diagnosis = own.diagnosis,
                     .blamed = own.blamed};
  };
  if (const auto found = std::ranges::find_if(run.lines, is_finding); found != run.lines.end())
    return conclude(*finding_in(*found), quoted_from(found, run.lines.end()));
  for (const Strings* lines : {&run.start_up, &run.lines}) {
    const auto trouble = std::ranges::find_if(*lines, is_tool_error);
    // After a crash, the tool only reports that there was one.
    if (trouble == lines->end() || (is_failure(own.outcome) && lines == &run.lines)) continue;
    return conclude(Outcome::not_run, "the tool of --wrap did not check it: " + *trouble);
  }
  if (is_failure(own.outcome) || own.outcome == Outcome::not_run || std::ranges::any_of(run.start_up, is_finding))
    return std::nullopt;
  const std::string other = unlisted_finding(run);
  if (other.empty()) return std::nullopt;
  return conclude(Outcome::error, "the tool of --wrap objects: " + other);
}

}  // namespace attest
