#include "parity/page.h"

#include "base/format.h"
#include "base/members.h"
#include "protocol/json_fields.h"

namespace attest {

void fields(ParityResult& result, auto&& field) { members_of(result, field); }
void fields(ParityReport& parity, auto&& field) { members_of(parity, field, {"results"}); }

namespace {

constexpr size_t max_listed = 5;

// The gravest come last, where a log ends.
constexpr std::pair<Parity, const char*> sections[] = {
    {Parity::blessed, "Blessed"},
    {Parity::removed, "Digests removed"},
    {Parity::not_compared, "Not compared"},
    {Parity::gap, "Gaps that a rule sanctions"},
    {Parity::no_digest, "Missing digests, which --bless records"},
    {Parity::absent, "The engine did not run"},
    {Parity::harness_error, "Harness errors, which say nothing about the kernel"},
    {Parity::lost, "Lost coverage, which --bless accepts"},
    {Parity::defect, "Defects"},
    {Parity::drift, "Drift"}};

std::string counts_of(const ParityReport& parity, const std::string& lane) {
  std::map<Parity, size_t> counts;
  for (const ParityResult& result : parity.results) {
    if (result.lane == lane) ++counts[result.status];
  }
  Strings parts;
  for (const auto& [status, count] : counts) parts.push_back(formatted("{} {}", count, name_of(status)));
  return formatted("{} against {}: {}", lane, parity.against, joined(parts, ", "));
}

// The results of each lane and message, in the order of their first.
std::vector<std::vector<const ParityResult*>> by_message(const ParityReport& parity, Parity status) {
  std::vector<std::vector<const ParityResult*>> groups;
  std::map<std::pair<std::string, std::string>, size_t> positions;
  for (const ParityResult& result : parity.results) {
    if (result.status != status) continue;
    const auto [entry, is_new] = positions.try_emplace({result.lane, result.message}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&result);
  }
  return groups;
}

}  // namespace

std::string parity_page(const ParityReport& parity, Document::Style style, bool all,
                        const std::function<std::string(const std::string&)>& rerun) {
  Document page(style, all);
  Strings lanes;
  for (const ParityResult& result : parity.results) add_unique(lanes, result.lane);
  for (const std::string& lane : lanes) page.paragraph(counts_of(parity, lane));
  for (const std::string& note : parity.notes) page.paragraph(note);
  for (const auto& [status, title] : sections) {
    const auto groups = by_message(parity, status);
    if (groups.empty()) continue;
    page.heading(formatted("{} ({})", title, parity.count(status)));
    const bool needs_a_look = status == Parity::drift || status == Parity::defect || status == Parity::harness_error;
    page.list(groups, max_listed, [&](const std::vector<const ParityResult*>& group) {
      const ParityResult& example = *group.front();
      Strings details = {example.message};
      for (size_t other = 1; all && other < group.size(); ++other) details.push_back("also " + group[other]->case_id);
      page.item((lanes.size() > 1 ? example.lane + ": " : "") + example.case_id +
                    (group.size() > 1 ? formatted(" and {} more", group.size() - 1) : ""),
                details, needs_a_look ? rerun(example.case_id) : "");
    });
  }
  for (const std::string& pass : parity.unexpected_passes) page.paragraph("Unexpected pass: " + pass);
  for (const std::string& gap : parity.unmet_requirements) page.paragraph("Lost coverage: " + gap);
  for (const std::string& problem : parity.problems) page.paragraph("Infrastructure: " + problem);
  return page.text();
}

std::string to_json(const ParityReport& parity) {
  Json json = {{"version", 1}};
  json.update(as_json(parity));
  return dump(json, 1) + "\n";
}

}  // namespace attest
