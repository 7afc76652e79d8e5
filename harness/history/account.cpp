#include "history/account.h"

#include "base/date.h"
#include "base/format.h"
#include "model/case_id.h"
#include "plan/plan.h"
#include "protocol/json_fields.h"

namespace attest {
namespace {

constexpr size_t max_listed = 20;

Strings stored_ids(History& history, const Strings& ids) {
  Strings stored;
  for (const std::string& given : ids) {
    const std::string id = history.has_case(given) || !is_case_id(given) ? given : case_id(parse_case_id(given));
    if (!history.has_case(id)) throw InputError(formatted("the history has no case or test {}", printable(id)));
    add_unique(stored, id);
  }
  return stored;
}

std::string label_of(const Series& series) {
  return series.arch.empty() ? series.lane : formatted("{} ({})", series.lane, series.arch);
}

void list_nights(const CaseAccount& account, Document& page) {
  std::vector<Strings> rows = {{"started", "run", "outcome", "verdict", "error, % of the bound"}};
  for (size_t night = account.timeline.size(); night-- > 0;) {
    const Observation& seen = account.timeline[night];
    if (!seen.was_planned()) continue;
    const Night& when = account.series->nights[night];
    rows.push_back({timestamp_of(when.started), when.run.id, name_of(seen.outcome), name_of(seen.verdict),
                    seen.share ? formatted("{:.3g}", 100 * *seen.share) : ""});
  }
  page.table(std::move(rows), max_listed);
}

// Between each night on which the lane ran and the one before, so that a loss is not forgotten the next morning.
Strings losses_in(const Series& series) {
  Strings losses;
  const Night* earlier = nullptr;
  for (const Night& night : series.nights) {
    if (!night.lane.absent.empty()) continue;
    Lane before = earlier != nullptr ? earlier->lane : night.lane;
    // What has come back since is no loss.
    for (auto& [axis, values] : before.domain.takes)
      std::erase_if(values,
                    [&](const std::string& value) { return series.nights.back().lane.domain.is_taken({axis, value}); });
    if (const Strings lost = traits_lost(before.domain, night.lane.domain); !lost.empty())
      losses.push_back(
          formatted("Since {}, {} no longer takes {}.", describe_night(night), label_of(series), joined(lost, "; ")));
    if (!night.lane.domain.empty()) earlier = &night;
  }
  return losses;
}

void list_overview(const Account& account, Document& page) {
  std::vector<Strings> rows = {{"lane", "arch", "runs", "first", "latest"}};
  for (const Series* series : account.series) {
    rows.push_back({series->lane, series->arch, std::to_string(series->nights.size()),
                    date_of(series->nights.front().started), describe_night(series->nights.back())});
  }
  if (account.series.empty()) return page.paragraph("The history is empty.");
  page.table(std::move(rows));
  Strings losses;
  for (const Series* series : account.series) std::ranges::move(losses_in(*series), std::back_inserter(losses));
  if (!losses.empty()) page.heading("Lost coverage");
  page.list(losses, max_listed, [&](const std::string& loss) { page.item(loss); });
  const auto heading_of = [](const Trend& trend) {
    return std::string(trend.flaky ? "Flaky" : trend.is_drifting() ? "Drifting" : "Failing under no rule");
  };
  for (const std::string heading : {"Failing under no rule", "Flaky", "Drifting"}) {
    std::vector<CaseAccount> cases = account.cases;
    std::erase_if(cases, [&](const CaseAccount& each) { return heading_of(each.trend) != heading; });
    if (!cases.empty()) page.heading(heading);
    page.list(cases, max_listed, [&](const CaseAccount& each) {
      page.item(formatted("{} on {}", each.id, label_of(*each.series)),
                {joined(describe_trend(each.trend, *each.series), " ")});
    });
  }
}

Json case_json(const CaseAccount& account) {
  const Trend& trend = account.trend;
  const auto& nights = account.series->nights;
  const auto when = [&](const std::optional<size_t>& night) {
    return night ? Json(timestamp_of(nights[*night].started)) : Json();
  };
  Json json = {{"case", account.id},
               {"lane", account.series->lane},
               {"arch", account.series->arch},
               {"runs", trend.runs},
               {"failures", trend.failures},
               {"flips", trend.flips},
               {"flaky", trend.flaky},
               {"first_failure", when(trend.first_failure)},
               {"last_failure", when(trend.last_failure)},
               {"failing_since", when(trend.failing_since)},
               {"last_pass", when(trend.last_pass)},
               {"drift", trend.drift ? Json{{"from", trend.drift->from}, {"to", trend.drift->to}} : Json()}};
  for (size_t night = 0; night < account.timeline.size(); ++night) {
    const Observation& seen = account.timeline[night];
    if (!seen.was_planned()) continue;
    json["results"].push_back({{"started", when(night)},
                               {"run_id", nights[night].run.id},
                               {"outcome", name_of(seen.outcome)},
                               {"verdict", name_of(seen.verdict)},
                               {"share", seen.share ? Json(std::stod(formatted("{}", *seen.share))) : Json()}});
  }
  return json;
}

}  // namespace

Account give_account(History& history, const Strings& ids, const std::string& lane) {
  Account account{.is_overview = ids.empty()};
  Strings lanes;
  for (const Series& series : history.series()) {
    add_unique(lanes, series.lane);
    if (lane.empty() || lane == series.lane) account.series.push_back(&series);
  }
  if (!lane.empty() && account.series.empty()) throw InputError(unknown_name("lane", lane, lanes));
  const Strings named = stored_ids(history, ids);
  for (const Series* series : account.series) {
    const Strings wanted = account.is_overview ? history.recent_cases({series, 1}) : named;
    std::vector<Timeline> timelines = history.timelines(*series, wanted);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Trend trend = trend_of(timelines[i]);
      const bool is_red = trend.failing_since && timelines[i][*trend.last_failure].verdict == Verdict::new_failure;
      if (!account.is_overview && std::ranges::any_of(timelines[i], &Observation::was_planned))
        account.cases.push_back({wanted[i], series, std::move(timelines[i]), trend});
      else if (account.is_overview && (trend.flaky || trend.is_drifting() || is_red))
        account.cases.push_back({wanted[i], series, {}, trend});
    }
  }
  if (!account.is_overview && account.cases.empty())
    throw InputError(formatted("no run of {} has planned {}", printable(lane), printable(named[0])));
  return account;
}

std::string to_json(const Account& account) {
  Json json = {{"version", 1}, {"lanes", Json::array()}, {"cases", Json::array()}};
  for (const Series* series : account.series) {
    json["lanes"].push_back({{"lane", series->lane},
                             {"arch", series->arch},
                             {"runs", series->nights.size()},
                             {"lost_coverage", losses_in(*series)},
                             {"first", timestamp_of(series->nights.front().started)},
                             {"latest", timestamp_of(series->nights.back().started)}});
  }
  for (const CaseAccount& each : account.cases) json["cases"].push_back(case_json(each));
  return dump(json, 1) + "\n";
}

std::string render_account(const Account& account, Document::Style style, bool all) {
  Document page(style, all);
  if (account.is_overview) {
    list_overview(account, page);
    return page.text();
  }
  for (const CaseAccount& each : account.cases) {
    page.heading(formatted("{} on {}", each.id, label_of(*each.series)));
    for (const std::string& line : describe_trend(each.trend, *each.series)) page.item(line);
    list_nights(each, page);
  }
  return page.text();
}

}  // namespace attest
