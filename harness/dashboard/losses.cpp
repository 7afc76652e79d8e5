#include "dashboard/losses.h"

#include "base/date.h"
#include "base/format.h"
#include "dashboard/lane_views.h"
#include "model/symptom.h"

namespace attest {
namespace {

constexpr size_t max_reason_size = 160;

// What the step from `before` to `after` took away, as far as the lane still lacks it.
Strings still_lost(Lane before, const Lane& after, const Lane& now) {
  for (auto& [axis, values] : before.domain.takes)
    std::erase_if(values, [&](const std::string& value) { return !after.domain.is_refused({axis, value}); });
  Lane then = after;
  then.domain = now.domain;
  const Strings of_step = lane_losses(before, then);
  Strings lasting = lane_losses(before, now);
  std::erase_if(lasting, [&](const std::string& loss) { return !contains(of_step, loss); });
  return lasting;
}

void add_losses_of_lane(const Series& series, std::vector<Loss>& losses) {
  std::vector<const Night*> present;
  for (const Night& night : series.nights) {
    if (night.lane.absent.empty()) present.push_back(&night);
  }
  for (size_t i = 1; i < present.size(); ++i) {
    if (lane_losses(present[i - 1]->lane, present[i]->lane).empty()) continue;
    for (const std::string& text : still_lost(present[i - 1]->lane, present[i]->lane, present.back()->lane)) {
      std::erase_if(losses, [&](const Loss& earlier) { return earlier.text == text; });
      losses.push_back({date_of(present[i]->started), text});
    }
  }
}

bool is_refusal(const Observation& seen) {
  return seen.outcome == Outcome::unsupported || seen.outcome == Outcome::inconclusive;
}

// The first night of the refusals that last until now, if its values were compared before them.
std::optional<size_t> refused_since(const Timeline& timeline) {
  if (!timeline.back().was_planned()) return std::nullopt;
  std::optional<size_t> first;
  for (size_t night = timeline.size(); night-- > 0;) {
    const Observation& seen = timeline[night];
    if (seen.outcome == Outcome::not_run) continue;
    if (!is_refusal(seen))
      return seen.outcome == Outcome::pass || has_wrong_values(seen.outcome) ? first : std::nullopt;
    first = night;
  }
  return std::nullopt;
}

void add_losses_of_cases(History& history, const LaneNights& nights, std::vector<Loss>& losses) {
  std::map<std::pair<size_t, std::string>, std::vector<size_t>> rows;  // By night and reason.
  const auto refusal_at = [&](size_t row, size_t night) {
    return history.result_of(nights.timelines[row][night], nights.ids[row], nights.series);
  };
  for (size_t row = 0; row < nights.ids.size(); ++row) {
    if (const std::optional<size_t> night = refused_since(nights.timelines[row]))
      rows[{*night, without_numbers(first_line(refusal_at(row, *night).message))}].push_back(row);
  }
  for (const auto& [key, alike] : rows) {
    const Result example = refusal_at(alike[0], key.first);
    const std::string text =
        formatted("It no longer compares {}, as {}: {}", counted(alike.size(), "case"), name_of(example.outcome),
                  first_line(example.message).substr(0, max_reason_size));
    losses.push_back({date_of(nights.series.nights[key.first].started), text, example.case_id});
  }
}

}  // namespace

Acceptances parse_acceptances(const Strings& texts) {
  Acceptances accepted;
  for (const std::string& text : texts) {
    const size_t equals = text.rfind('=');
    if (equals == std::string::npos)
      throw InputError(
          formatted("--accept-losses needs LANE=DATE, such as flash/sm90=2027-01-05; found '{}'", printable(text)));
    const std::string date = text.substr(equals + 1);
    accepted.emplace(trimmed(text.substr(0, equals)), parse_date(date, start_of_text("--accept-losses", date)));
  }
  return accepted;
}

std::vector<Loss> standing_losses(History& history, const LaneNights& nights, const Acceptances& accepted) {
  std::vector<Loss> losses;
  add_losses_of_lane(nights.series, losses);
  add_losses_of_cases(history, nights, losses);
  for (const auto& [lane, date] : accepted) {
    if (is_named(lane, nights.series.lane, nights.series.arch))
      std::erase_if(losses, [&](const Loss& loss) { return loss.since <= date; });
  }
  std::ranges::stable_sort(losses, std::greater(), &Loss::since);
  return losses;
}

}  // namespace attest
