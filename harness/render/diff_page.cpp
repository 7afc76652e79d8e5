// A diff as JSON, text and Markdown.
#include "render/diff_page.h"

#include "base/format.h"
#include "base/members.h"
#include "model/symptom.h"
#include "results/groups.h"
#include "results/json_fields.h"

namespace attest {

void fields(DiffEntry& entry, auto&& field) { members_of(entry, field, {"case", "lane"}); }

namespace {

// With these a page stays under the 65,536 characters of a GitHub comment.
constexpr size_t max_entries = 8;
constexpr size_t max_name_length = 300;

constexpr std::pair<Shift, const char*> headings[] = {{Shift::new_failure, "New failures"},
                                                      {Shift::lost, "Lost coverage"},
                                                      {Shift::growing, "Error growing toward its bound"},
                                                      {Shift::excused, "Newly failing under a rule"},
                                                      {Shift::flaky, "Flaky"},
                                                      {Shift::on_trunk, "Already failing on trunk"},
                                                      {Shift::fixed, "Fixed"},
                                                      {Shift::unexpected_pass, "Newly passing against a rule"}};

struct Item {
  std::string text;
  Strings details;
  std::string code;
};

std::string subject_of(size_t count, const std::string& first, const std::string& lane) {
  return formatted("{} on {}", count == 1 ? first.substr(0, max_name_length) : counted(count, "case"), lane);
}

std::vector<Item> items_of(const Diff& diff, Shift shift) {
  std::vector<Item> items;
  for (const Group& group : diff.groups.contains(shift) ? diff.groups.at(shift) : std::vector<Group>()) {
    items.push_back({formatted("{}: {}", subject_of(group.cases.size(), group.cases[0], group.lane), group.title),
                     group_details(group), group.command});
    if (group.cases.size() > 1 && group.command.empty())
      items.back().details.push_back("such as " + group.cases[0].substr(0, max_name_length));
  }
  std::map<std::pair<std::string, std::string>, std::vector<const DiffEntry*>> alike;
  for (const DiffEntry& entry : diff.entries.at(shift)) {
    if (shift == Shift::growing) {
      items.push_back(
          {formatted("{}: {} went from {:.0f}% to {:.0f}% of its bound", subject_of(1, entry.case_id, entry.lane),
                     entry.note, 100 * *entry.share_before, 100 * *entry.share_now)});
    } else if (shift == Shift::excused || !entry.now || !is_failure(*entry.now)) {
      alike[{entry.lane, without_numbers(entry.note)}].push_back(&entry);
    }
  }
  for (const auto& [key, entries] : alike) {
    const DiffEntry& first = *entries[0];
    items.push_back(
        {subject_of(entries.size(), first.case_id, first.lane) + (first.note.empty() ? "" : ": " + first.note)});
    if (entries.size() > 1) items.back().details = {"such as " + first.case_id.substr(0, max_name_length)};
  }
  return items;
}

}  // namespace

std::vector<Annotation> annotations_of(const Diff& diff, const std::function<bool(Shift)>& gates) {
  std::vector<Annotation> annotations;
  annotations.reserve(diff.incomplete.size() + diff.unmet.size());
  for (const std::string& problem : diff.incomplete) annotations.push_back({true, "Infrastructure", problem});
  for (const std::string& gap : diff.unmet) annotations.push_back({gates(Shift::lost), "Lost coverage", gap});
  for (const std::string& loss : diff.losses) annotations.push_back({gates(Shift::lost), "Lost coverage", loss});
  for (const auto& [shift, heading] : headings) {
    const bool is_no_worse = shift == Shift::on_trunk || shift == Shift::fixed;
    if (diff.count(shift) == 0 || (!gates(shift) && is_no_worse)) continue;
    for (Item& item : items_of(diff, shift)) {
      item.details.insert(item.details.begin(), item.text);
      if (!item.code.empty()) item.details.push_back("rerun: " + item.code);
      annotations.push_back({gates(shift), heading, joined(item.details, "\n")});
    }
  }
  return annotations;
}

std::string to_json(const Diff& diff) {
  Json json = {
      {"version", 1}, {"shared", diff.shared}, {"incomplete", diff.incomplete}, {"lane_changes", diff.lane_changes}};
  for (const auto& [shift, heading] : headings)
    json[name_of(shift)] = diff.count(shift) > 0 ? as_json(diff.entries.at(shift)) : Json::array();
  json["unmet_requirements"] = diff.unmet;
  json["lane_losses"] = diff.losses;
  json["groups"] = Json::object();
  for (const auto& [shift, groups] : diff.groups) json["groups"][name_of(shift)] = as_json(groups);
  return dump(json, 1) + "\n";
}

std::string render_diff(const Diff& diff, const char* status, Document::Style style, bool all) {
  Document page(style, all);
  Strings counts;
  for (const auto& [shift, heading] : headings) {
    if (diff.count(shift) > 0)
      counts.push_back(formatted("{} {}", diff.count(shift), joined(split(name_of(shift), '_'), " ")));
  }
  if (!diff.unmet.empty()) counts.push_back(counted(diff.unmet.size(), "unmet requirement"));
  if (!diff.losses.empty())
    counts.push_back(
        formatted("{} of a lane", diff.losses.size() == 1 ? "1 loss" : formatted("{} losses", diff.losses.size())));
  page.heading(formatted("attest diff, {}: {}", status, counts.empty() ? "no change" : joined(counts, ", ")));
  page.paragraph(formatted("The reports share {}.", counted(diff.shared, "result")));
  for (const std::string& gap : diff.unmet) page.paragraph("Lost coverage: " + gap);
  for (const std::string& loss : diff.losses) page.paragraph("Lost coverage: " + loss);
  for (const std::string& change : diff.lane_changes) page.paragraph(change);
  for (const std::string& problem : diff.incomplete) page.paragraph("Infrastructure: " + problem.substr(0, 1000));
  for (const auto& [shift, heading] : headings) {
    if (diff.count(shift) == 0) continue;
    page.heading(formatted("{} ({})", heading, diff.count(shift)));
    page.list(items_of(diff, shift), max_entries,
              [&](const Item& item) { page.item(item.text, item.details, item.code); });
  }
  return page.text();
}

}  // namespace attest
