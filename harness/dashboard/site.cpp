#include "dashboard/site.h"

#include <boost/algorithm/string/replace.hpp>

#include "audit/json_fields.h"
#include "base/date.h"
#include "base/format.h"
#include "base/members.h"
#include "model/hash.h"
#include "results/json_fields.h"

namespace attest {

void fields(NightView& night, auto&& field) { members_of(night, field, {"started", "counts"}); }
void fields(Loss& loss, auto&& field) { members_of(loss, field, {"since", "text"}); }
void fields(TriggerCounts& counts, auto&& field) { members_of(counts, field); }
void fields(RefusalView& refusal, auto&& field) { members_of(refusal, field, {"reason"}); }
void fields(ConventionView& convention, auto&& field) { members_of(convention, field); }
void fields(LaneScope& scope, auto&& field) {
  members_of(scope, field, {"notes", "domain", "conventions", "precision", "promises", "triggers", "refusals"});
}
void fields(TriggerView& trigger, auto&& field) { members_of(trigger, field, {"rows"}); }
void fields(SequenceView& sequence, auto&& field) { members_of(sequence, field); }
void fields(StepView& step, auto&& field) { members_of(step, field, {"sequences"}); }
void fields(LaneView& lane, auto&& field) {
  members_of(lane, field, {"name", "arch", "problems", "differences", "command", "nights", "losses"});
}
void fields(ChangePart& part, auto&& field) { members_of(part, field, {"details", "cases"}); }
void fields(Change& change, auto&& field) { members_of(change, field, {"title", "parts"}); }
void fields(Unstable& unstable, auto&& field) { members_of(unstable, field, {"id", "note", "strip"}); }

template <class Item>
void fields(Listing<Item>& listing, auto&& field) {
  members_of(listing, field, {"items"});
}

void fields(RuleView& rule, auto&& field) {
  fields(rule.summary, field);
  field("since", rule.since);
  field("hidden", rule.hidden);
  field("audited", rule.audited);
  field("findings", rule.findings, Required{});
}

void fields(CaseNote& note, auto&& field) { members_of(note, field); }
void fields(Chunk& chunk, auto&& field) { members_of(chunk, field, {"strips", "notes", "results"}); }
void fields(ParameterView& parameter, auto&& field) { members_of(parameter, field, {"name", "values", "by_row"}); }
void fields(RuleRows& rule, auto&& field) { members_of(rule, field, {"rule", "rows"}); }
void fields(LatestView& latest, auto&& field) { members_of(latest, field, {"strip", "rules"}); }

namespace {

constexpr std::string_view marker = R"(<meta name="generator" content="attest")";
constexpr std::string_view folder_placeholder = "@FILES@";
constexpr std::string_view folder_prefix = "attest-files-";

// The first view loads the index, so that has only the first causes, and the first cases of each.
Listing<Change> abridged(const std::vector<Change>& changes) {
  constexpr size_t most_changes = 100, most_cases = 25;
  Listing<Change> listing;
  for (const Change& change : changes) {
    listing.total += change.count();
    if (listing.items.size() == most_changes) continue;
    for (ChangePart& part : listing.items.emplace_back(change).parts)
      part.cases.resize(std::min(part.cases.size(), most_cases));
  }
  return listing;
}

Json index_of(const Site& site) {
  Json changes = Json::object();
  for (const auto& [kind, of_kind] : site.changes) changes[kind] = as_json(abridged(of_kind));
  return {{"title", site.title},     {"built", utc_timestamp()},        {"staleHours", site.stale_hours},
          {"chunkRows", chunk_rows}, {"outcomes", names_of<Outcome>()}, {"lanes", as_json(site.lanes)},
          {"changes", changes}};
}

// A page from file:// can load scripts but cannot fetch. As a string, data is never read as code, and parses faster.
// ASCII reads the same whatever encoding a host declares.
void write_data(const Path& folder, const std::string& name, const Json& data) {
  write_file_atomically(folder / (name + ".js"), formatted("(globalThis.attestData ||= new Map()).set(\"{}\", {});\n",
                                                           name, Json(dump(data)).dump(-1, ' ', true)));
}

bool is_files_folder(const std::string& name) {
  return name.starts_with(folder_prefix) &&
         name.find_first_not_of("0123456789abcdef", folder_prefix.size()) == std::string::npos;
}

}  // namespace

void check_site_folders(const Path& assets, const Path& out) {
  if (!exists(assets / "index.html"))
    throw std::runtime_error(
        "this attest was built without the dashboard's page, which takes Node; tools/dev build makes it");
  if (std::error_code ignored; exists(out / "index.html", ignored) && !contains(read_bytes(out / "index.html"), marker))
    throw InputError(formatted("--out {} has an index.html that is not attest's; choose another folder", out.string()));
}

Path write_site(const Site& site, const Path& assets, const Path& out) {
  // With a new name each time, no cache can mix two builds.
  const std::string name =
      formatted("{}{:016x}", folder_prefix, mix(std::chrono::system_clock::now().time_since_epoch().count()));
  const Path folder = out / name;
  create_directories(folder);
  for (const char* asset : {"app.js", "app.css", "licenses.txt"})
    write_file_atomically(folder / asset, read_bytes(assets / asset));
  write_data(folder, "index", index_of(site));
  write_data(folder, "changes", as_json(site.changes));
  write_data(folder, "scopes", as_json(site.scopes));
  write_data(folder, "triggers", as_json(site.triggers));
  write_data(folder, "ids", site.ids);
  write_data(folder, "parameters", as_json(site.parameters));
  write_data(folder, "latest", as_json(site.latest));
  write_data(folder, "rules", as_json(site.rules));
  write_data(folder, "stability",
             {{"flaky", as_json(site.flaky)},
              {"orderDependent", as_json(site.order_dependent)},
              {"drifting", as_json(site.drifting)}});
  for (size_t i = 0; i < site.chunks.size(); ++i) write_data(folder, formatted("chunk-{}", i), as_json(site.chunks[i]));

  std::string page = read_bytes(assets / "index.html");
  boost::replace_all(page, folder_placeholder, name);
  write_file_atomically(out / "index.html", page);
  for (const auto& entry : std::filesystem::directory_iterator(out)) {
    if (entry.path() != folder && is_files_folder(entry.path().filename())) remove_all(entry.path());
  }
  return out / "index.html";
}

}  // namespace attest
