#include "dashboard/site.h"

#include <boost/algorithm/string/replace.hpp>

#include "audit/json_fields.h"
#include "base/date.h"
#include "base/format.h"
#include "model/hash.h"
#include "results/json_fields.h"

namespace attest {

void fields(NightView& night, auto&& field) {
  field("started", night.started, Required{});
  field("id", night.id);
  field("seconds", night.seconds);
  field("counts", night.counts, Required{});
  field("topShare", night.top_share);
}

void fields(LaneView& lane, auto&& field) {
  field("name", lane.name, Required{});
  field("arch", lane.arch, Required{});
  field("description", lane.description);
  field("device", lane.device);
  field("simulated", lane.simulated);
  field("status", lane.status);
  field("problems", lane.problems, Required{});
  field("differences", lane.differences, Required{});
  field("command", lane.command, Required{});
  field("nights", lane.nights, Required{});
}

void fields(ChangePart& part, auto&& field) {
  field("lane", part.lane);
  field("condition", part.condition);
  field("details", part.details, Required{});
  field("command", part.command);
  field("cases", part.cases, Required{});
  field("count", part.count);
}

void fields(Change& change, auto&& field) {
  field("title", change.title, Required{});
  field("rule", change.rule);
  field("issue", change.issue);
  field("parts", change.parts, Required{});
}

void fields(Unstable& unstable, auto&& field) {
  field("lane", unstable.lane);
  field("id", unstable.id, Required{});
  field("note", unstable.note, Required{});
  field("strip", unstable.strip, Required{});
}

template <class Item>
void fields(Listing<Item>& listing, auto&& field) {
  field("items", listing.items, Required{});
  field("total", listing.total);
}

void fields(RuleView& rule, auto&& field) {
  fields(rule.summary, field);
  field("since", rule.since);
  field("hidden", rule.hidden);
  field("audited", rule.audited);
  field("findings", rule.findings, Required{});
}

void fields(CaseNote& note, auto&& field) {
  field("row", note.row);
  field("lane", note.lane);
  field("trend", note.trend);
  field("night", note.night);
  field("result", note.result);
  field("command", note.command);
  field("cause", note.cause);
}

void fields(Chunk& chunk, auto&& field) {
  field("strips", chunk.strips, Required{});
  field("notes", chunk.notes, Required{});
  field("results", chunk.results, Required{});
}

void fields(ParameterView& parameter, auto&& field) {
  field("name", parameter.name, Required{});
  field("values", parameter.values, Required{});
  field("byRow", parameter.by_row, Required{});
}

void fields(RuleRows& rule, auto&& field) {
  field("rule", rule.rule, Required{});
  field("rows", rule.rows, Required{});
}

void fields(LatestView& latest, auto&& field) {
  field("strip", latest.strip, Required{});
  field("rules", latest.rules, Required{});
}

namespace {

constexpr std::string_view marker = R"(<meta name="generator" content="attest")";
constexpr std::string_view folder_placeholder = "@FILES@";
constexpr std::string_view folder_prefix = "attest-files-";

Json index_of(const Site& site) {
  Json changes = Json::object();
  for (const auto& [kind, listing] : site.changes) changes[name_of(kind)] = as_json(listing);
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
