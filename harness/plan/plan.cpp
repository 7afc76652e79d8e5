#include "plan/plan.h"

#include "base/format.h"
#include "model/case_id.h"
#include "model/hash.h"
#include "plan/expand.h"

namespace attest {
namespace {

namespace fs = std::filesystem;

std::vector<Path> case_files(const std::string& source, const Path& suites) {
  const Strings names = suite_names(suites);
  // A suite's name wins over a folder of that name, which may well be an earlier run's output; ./NAME is the folder.
  const Path path = contains(names, source) ? suites / source : Path(source);
  if (!fs::exists(path)) {
    if (path.has_extension() || path.has_parent_path())
      throw InputError(formatted("no such file or folder: {}", source));
    throw InputError(unknown_name("suite", source, names));
  }
  auto files = yaml_files(path);
  if (files.empty()) throw InputError(formatted("{} holds no .yaml file", source));
  return files;
}

std::vector<CaseMatrix> read_source(const std::string& source, const Path& suites) {
  if (is_case_id(source)) return {{.fixed = settings_of(parse_case_id(source))}};
  std::vector<CaseMatrix> matrices;
  for (const Path& file : case_files(source, suites)) {
    std::ranges::move(read_case_file(read_text_file(file, SizeLimit::written_by_hand)), std::back_inserter(matrices));
  }
  return matrices;
}

// By sorting, since a table of a million ids would double the memory and miss the cache at every step.
void drop_repeats(std::vector<PlannedCase>& plan) {
  std::vector<std::pair<size_t, size_t>> hashes(plan.size());
  for (size_t i = 0; i < plan.size(); ++i) hashes[i] = {std::hash<std::string>()(plan[i].id), i};
  std::ranges::sort(hashes);
  for (size_t first = 0, i = 0; i < hashes.size(); ++i) {
    if (hashes[i].first != hashes[first].first) first = i;
    std::string& id = plan[hashes[i].second].id;
    for (size_t earlier = first; earlier < i && !id.empty(); ++earlier) {
      if (plan[hashes[earlier].second].id == id) id.clear();
    }
  }
  std::erase_if(plan, [](const PlannedCase& planned) { return planned.id.empty(); });
}

}  // namespace

std::optional<Assignment> PlannedCase::assignment_of(size_t lane) const {
  if (assignments.empty()) return Assignment{lane};
  const auto found = std::ranges::find(assignments, lane, &Assignment::lane);
  return found == assignments.end() ? std::nullopt : std::optional(*found);
}

Strings suite_names(const Path& suites) {
  Strings names;
  for (const auto& entry : fs::directory_iterator(suites)) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool is_case_id(const std::string& source) {
  std::error_code too_long;
  return enum_from<Op>(source.substr(0, source.find(':'))) && !fs::exists(source, too_long);
}

std::vector<CaseMatrix> read_sources(const Strings& sources, const Path& suites) {
  std::vector<CaseMatrix> matrices;
  for (const std::string& source : sources)
    std::ranges::move(read_source(source, suites), std::back_inserter(matrices));
  return matrices;
}

Condition parse_filter(const std::string& text, const std::vector<CaseMatrix>& matrices) {
  if (trimmed(text).empty()) return {};
  Vocabulary vocabulary;
  Strings& names = vocabulary.facts["name"].values;
  for (const CaseMatrix& matrix : matrices) add_unique(names, matrix.name);
  return {text, start_of_text("--filter", text), vocabulary};
}

bool Shard::holds(const std::string& id) const { return hash_text(id) % count + 1 == index; }

Shard parse_shard(const std::string& text) {
  const Strings parts = split(text, '/');
  const auto count = parse_integer(parts.back(), 1, 1'000'000);
  const auto index = parse_integer(parts.front(), 1, count.value_or(0));
  if (parts.size() != 2 || !index)
    throw InputError(formatted("--shard must be I/N with 1 <= I <= N, found '{}'", text));
  return {static_cast<int>(*index), static_cast<int>(*count)};
}

Strings ids_of(const std::vector<PlannedCase>& plan) {
  Strings ids;
  for (const PlannedCase& planned : plan) ids.push_back(planned.id);
  return ids;
}

std::string plan_digest(const std::vector<PlannedCase>& plan) {
  uint64_t sum = 0;
  for (const PlannedCase& planned : plan) sum += hash_text(planned.id);
  return formatted("{}:{:016x}", plan.size(), sum);
}

std::vector<PlannedCase> make_plan(const Selection& selection, const Path& suites) {
  const std::vector<CaseMatrix> matrices = read_sources(selection.sources, suites);
  refuse_oversized(matrices);
  const Condition filter = parse_filter(selection.filter, matrices);
  std::vector<PlannedCase> plan;
  for (const CaseMatrix& matrix : matrices) {
    const TextMap labels = {{"name", matrix.name}};
    expand(matrix, [&](const Case& c) {
      if (!filter.holds({&c, nullptr, &labels})) return;
      std::string id = case_id(c);
      if (selection.shard.holds(id)) plan.push_back({std::move(id), matrix.name});
    });
  }
  drop_repeats(plan);
  return plan;
}

}  // namespace attest
