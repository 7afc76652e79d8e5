#include "run/journal.h"

#include <fcntl.h>

#include "base/encoding.h"
#include "base/format.h"
#include "base/members.h"
#include "results/files.h"
#include "results/json_fields.h"

namespace attest {
namespace {

constexpr int journal_version = 1;
constexpr const char* file_name = "journal.jsonl";

struct Header {
  std::string plan;
  RunInfo run;
};

void fields(Header& header, auto&& field) { members_of(header, field, {"plan", "run"}); }

/// Any later line.
struct Entry {
  std::vector<Lane> lanes;
  std::optional<Result> result;
  std::optional<bool> gpu_oracle_is_wrong;
};

void fields(Entry& entry, auto&& field) { members_of(entry, field); }

// Empty if the file is missing.
std::string read_journal(const Path& path) {
  return is_regular_file(path) ? decode_damaged_text(read_bytes(path)) : "";
}

// Empty if the text was cut off in its first line.
std::optional<Header> read_header(std::string_view text, const Path& path) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  if (!contains(text, "\n")) return std::nullopt;
  Header header;
  read_input(parse_versioned_json(start_of_text(path, first_line(text)), "journal", journal_version), header,
             path.string() + ":1: journal");
  return header;
}

// A line that a kill or a full disk has damaged is left out, so its case runs again.
Entry read_entry(const std::string& line) try {
  Entry entry;
  read_json(parse_json(start_of_text("", line)), entry);
  return entry;
} catch (const std::exception&) {
  return {};
}

}  // namespace

Journal::Journal(const Path& folder, const RunInfo& run, const std::vector<PlannedCase>& plan, Mode mode)
    : path_(folder / file_name), mode_(mode) {
  const Header header{formatted("{}x{}", run.rounds, plan_digest(plan)), run};
  const bool continues = mode != Mode::replace && read_earlier(header.plan, run.id);
  if (!continues) {
    set_reports_aside(folder);
    Json first = {{"version", journal_version}};
    first.update(as_json(header));
    write_file_atomically(path_, dump(first) + "\n");
  }
  file_ = Descriptor(checked(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), path_.c_str()));
}

std::optional<Strings> Journal::arguments_in(const Path& folder) {
  const auto header = read_header(read_journal(folder / file_name), folder / file_name);
  return header ? std::optional(header->run.arguments) : std::nullopt;
}

void Journal::refuse(const std::string& reason) const {
  throw InputError(printable(formatted("cannot resume {}: {}.\nIt is of: {}\nLeave out --resume to start again.",
                                       path_.string(), reason, command_)));
}

bool Journal::read_earlier(const std::string& plan, const std::string& run_id) {
  const std::string text = read_journal(path_);
  const auto header = read_header(text, path_);
  if (!header) return false;
  command_ = shell_command(header->run.program, header->run.arguments);
  if (header->plan != plan) refuse("its cases or its --repeat are not those of this run");
  if (header->run.id != run_id) refuse("its --run-id is not that of this run");
  bool trusts_gpu_oracle = true;
  const Strings lines = split(trimmed(text), '\n');
  for (const std::string& line : std::span(lines).subspan(1)) {
    Entry entry = read_entry(line);
    damaged_ += !trimmed(line).empty() && entry.lanes.empty() && !entry.result && !entry.gpu_oracle_is_wrong;
    if (entry.gpu_oracle_is_wrong == true) trusts_gpu_oracle = false;
    for (Lane& lane : entry.lanes) {
      if (lane.absent.empty() || !lanes_.contains(lane.name)) lanes_[lane.name] = lane;
    }
    if (!entry.result || !lanes_.contains(entry.result->lane)) continue;
    last_worker_ = std::max(last_worker_, entry.result->turn.value_or(Turn()).worker);
    earlier_[{entry.result->case_id, entry.result->lane}].push_back(*entry.result);
  }
  // New lines are UTF-8, whatever an editor has made of the old ones.
  if (file_size(path_) != text.size()) write_file_atomically(path_, text);
  for (auto& [key, results] : earlier_)
    std::erase_if(results,
                  [&](const Result& each) { return !trusts_gpu_oracle && each.judged_by == Shortcut::gpu_oracle; });
  return true;
}

void Journal::check_code(const Lane& earlier, const Lane& now) const {
  if (earlier.code.empty() || now.code.empty()) {
    if (mode_ == Mode::resume_on_trust) return;
    refuse(formatted("nothing shows that the code of {} is as it was; if it is, add --trust", now.name));
  }
  if (earlier.code != now.code) refuse(formatted("the code of {} has changed", now.name));
}

void Journal::begin(const std::vector<Lane*>& lanes) {
  Entry entry;
  if (!lanes_.empty() && lanes_.size() != lanes.size()) refuse("it has " + counted(lanes_.size(), "lane"));
  for (Lane* lane : lanes) {
    entry.lanes.push_back(*lane);
    if (lanes_.empty()) continue;
    const auto found = lanes_.find(lane->name);
    if (found == lanes_.end() || found->second.backend != lane->backend || found->second.settings != lane->settings)
      refuse(formatted("it has no lane {} with this backend and profile", lane->name));
    if (found->second.choice.supports != lane->choice.supports || found->second.choice.wrap != lane->choice.wrap)
      refuse(formatted("{} had another --supports or --wrap", lane->name));
    if (found->second.choice.forbids_fallback != lane->choice.forbids_fallback)
      refuse(formatted("only one of the runs of {} has --forbid-fallback", lane->name));
    if (!found->second.absent.empty()) continue;
    if (!lane->absent.empty()) {
      lane->facts = found->second.facts;
      lane->code = found->second.code;
      lane->conventions = found->second.conventions;
      continue;
    }
    if (const Strings differences = lane_differences(found->second, *lane); !differences.empty())
      refuse(formatted("on {}, {}", lane->name, joined(differences, ", ")));
    check_code(found->second, *lane);
  }
  // The line break ends a line that was cut off.
  append((command_.empty() ? "" : "\n") + dump(as_json(entry)));
}

std::optional<Result> Journal::take(const std::string& case_id, const std::string& lane) {
  const std::lock_guard lock(mutex_);
  const auto found = earlier_.find({case_id, lane});
  if (found == earlier_.end() || found->second.empty()) return std::nullopt;
  Result result = std::move(found->second.front());
  found->second.erase(found->second.begin());
  ++taken_;
  return result;
}

void Journal::add(const Result& result) { append(dump({{"result", as_json(result)}})); }

void Journal::distrust_gpu_oracle() { append(dump(as_json(Entry{.gpu_oracle_is_wrong = true}))); }

void Journal::append(const std::string& line) {
  const std::string whole = line + "\n";
  const std::lock_guard lock(mutex_);
  for (std::string_view rest = whole; !rest.empty() && failure_.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written < 0) failure_ = formatted("cannot write {}: {}", path_.string(), std::strerror(errno));
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

std::string Journal::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

}  // namespace attest
