#include "render/screen.h"

#include "base/format.h"
#include "render/lane_notes.h"
#include "render/supports.h"
#include "render/terminal.h"
#include "results/status.h"

namespace attest {
namespace {

constexpr ptrdiff_t screen_lines = 40;
constexpr ptrdiff_t lines_kept_for_failures = 14;
constexpr size_t max_lines_of_a_group = 12;
constexpr size_t max_refusals = 4;
constexpr size_t max_reason = 110;

std::string lane_counts(Tally tally) {
  Strings parts = {formatted("{} passed", tally.passed())};
  const auto add = [&](size_t count, const char* label) {
    if (count > 0) parts.push_back(formatted("{} {}", count, label));
  };
  add(tally.verdicts[Verdict::new_failure], "FAILED");
  add(tally.verdicts[Verdict::unexpected_pass], "passed unexpectedly");
  add(tally.known(), "known");
  add(tally.outcomes[Outcome::skipped], "skipped");
  add(tally.outcomes[Outcome::unsupported], "unsupported");
  add(tally.outcomes[Outcome::inconclusive], "inconclusive");
  add(tally.outcomes[Outcome::not_run], "not run");
  return joined(parts, ", ");
}

std::string commonest_refusals(const Report& report, const Lane& lane) {
  std::map<std::string, size_t> counts;
  for (const Result& result : report.results) {
    if (result.outcome != Outcome::unsupported || result.lane != lane.name) continue;
    const std::string reason = first_line(result.message);
    ++counts[reason.size() > max_reason ? reason.substr(0, reason.rfind(' ', max_reason)) + " ..." : reason];
  }
  std::vector<std::pair<std::string, size_t>> reasons(counts.begin(), counts.end());
  std::ranges::stable_sort(reasons, std::greater(), [](const auto& reason) { return reason.second; });
  if (reasons.size() > max_refusals) {
    auto& [label, count] = reasons[max_refusals - 1];
    label = formatted("{} other reasons", reasons.size() - max_refusals + 1);
    for (; reasons.size() > max_refusals; reasons.pop_back()) count += reasons.back().second;
  }
  std::string text;
  for (const auto& [reason, count] : reasons) text += formatted("  {:>5} unsupported: {}\n", count, printable(reason));
  return text;
}

ptrdiff_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

enum class Detail { reasons, notes, counts };

std::string list_lanes(const Summary& summary, Detail detail) {
  std::string text;
  for (const Lane& lane : summary.report.lanes) {
    text += formatted("{} ({}): {}\n", printable(lane.name), lane.absent.empty() ? describe_lane(lane) : "absent",
                      lane_counts(summary.tallies.at(lane.name)));
    for (const std::string& reason : lane.idle_gpus) text += "  " + printable(reason) + "\n";
    if (detail == Detail::counts) continue;
    for (const std::string& note : lane_notes(summary.report, lane)) text += "  " + printable(note) + "\n";
    if (detail == Detail::reasons) text += commonest_refusals(summary.report, lane);
  }
  return text;
}

/// One thing that needs attention.
struct Topic {
  std::string full;
  std::string brief;  ///< One line.
};

// A long message or a traceback loses its middle. The end has the error and the command to rerun.
std::string without_middle(const std::string& text) {
  Strings lines = split(trimmed(text), '\n');
  if (lines.size() <= max_lines_of_a_group) return text;
  lines.erase(lines.begin() + max_lines_of_a_group / 2, lines.end() - max_lines_of_a_group / 2 + 1);
  lines.insert(lines.begin() + max_lines_of_a_group / 2, "  [...]");
  return joined(lines, "\n") + "\n";
}

std::vector<Topic> topics_of(const Summary& summary) {
  const Report& report = summary.report;
  std::vector<Topic> topics;
  for (const Group* group : summary.failures) {
    const std::string& convention = report.find(group->cases.front(), group->lane)->convention;
    const std::string way_on =
        convention.empty() ? "such as " + group->cases.front() : formatted("--convention {}=any", convention);
    topics.push_back(
        {describe_group(report, *group), formatted("{} on {}: {} ({})", counted(group->cases.size(), "failure"),
                                                   group->lane, first_line(group->title), way_on)});
  }
  for (const auto& passes : summary.unexpected_passes) {
    const std::string brief = formatted("{} passed although {} expects {} to fail", counted(passes.size(), "result"),
                                        passes[0]->rule, passes.size() == 1 ? "it" : "them");
    topics.push_back(
        {(passes.size() == 1 ? "" : printable(brief) + "\n  such as ") + describe_result(report, *passes[0]), brief});
  }
  return topics;
}

// The first in full, and the next too while each of the others can still have its line.
std::string list_topics(const std::vector<Topic>& topics, ptrdiff_t room, const std::string& command_for_all) {
  constexpr ptrdiff_t most_kept_for_briefs = 8;
  std::string text;
  for (const Topic& topic : topics) text += "\n" + topic.full;
  if (lines_in(text) <= room || topics.empty()) return text;
  text.clear();
  size_t next = 0;
  for (; next < topics.size(); ++next) {
    const std::string full = "\n" + without_middle(topics[next].full);
    const ptrdiff_t others = std::ssize(topics) - static_cast<ptrdiff_t>(next) - 1;
    if (next > 0 && lines_in(text + full) + std::min(others, most_kept_for_briefs) + 2 > room) break;
    text += full;
  }
  text += "\n";
  for (; next < topics.size() && lines_in(text) + 1 < room; ++next) text += printable(topics[next].brief) + "\n";
  const std::string rest = next < topics.size() ? formatted("And {} more. ", topics.size() - next) : "";
  return text + printable(formatted("{}For each in full: {}\n", rest, command_for_all));
}

std::string list_problems(const Summary& summary) {
  std::string text;
  for (const auto& [label, sentences] : {std::pair{"Infrastructure", &summary.infrastructure},
                                         {"Lost coverage", &summary.lost_coverage},
                                         {"Leaked state", &summary.leaks}}) {
    constexpr size_t max_sentences = 5;
    for (size_t i = 0; i < std::min(sentences->size(), max_sentences); ++i)
      text += formatted("{}: {}\n", label, printable((*sentences)[i]));
    if (sentences->size() > max_sentences)
      text += formatted("{}: and {} more in the report.\n", label, sentences->size() - max_sentences);
  }
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

std::string render_screen(const Summary& summary, size_t closing_lines) {
  const Report& report = summary.report;
  const std::string place = report.location.empty() ? "REPORT" : report.location.string();
  const std::vector<Topic> topics = topics_of(summary);
  std::string ending = list_problems(summary) + suggest_supports(report);
  if (!summary.unexpected_passes.empty() && !report.location.empty())
    ending += printable(formatted("\nIf that is a fix, update the rules: {}\n",
                                  shell_command(report.run.program, {"expect", "prune", place})));
  const ptrdiff_t room = screen_lines - static_cast<ptrdiff_t>(closing_lines) - lines_in(ending);
  std::string lanes;
  for (const Detail detail : {Detail::reasons, Detail::notes, Detail::counts}) {
    lanes = list_lanes(summary, detail);
    const ptrdiff_t wanted =
        lines_kept_for_failures * std::min<ptrdiff_t>(std::ssize(topics), detail == Detail::reasons ? 2 : 1);
    if (lines_in(lanes) + wanted <= room) break;
  }
  return lanes +
         list_topics(topics, room - lines_in(lanes), shell_command(report.run.program, {"summary", place, "--all"})) +
         ending;
}

}  // namespace attest
