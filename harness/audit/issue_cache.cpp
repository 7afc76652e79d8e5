#include "audit/issue_cache.h"

#include "base/format.h"
#include "base/members.h"
#include "base/user_folders.h"
#include "expect/issue.h"
#include "results/json_fields.h"

namespace attest {

void fields(IssueState& issue, auto&& field) { members_of(issue, field, {"state"}); }

Path default_issue_cache() { return user_cache_folder() / "issues.json"; }

IssueCache read_issue_cache(const Path& path) {
  IssueCache cache;
  if (!exists(path)) return cache;
  const Json json = parse_versioned_json(read_text_file(path), "issue cache", 1);
  read_input(json.value("issues", Json()), cache, path.string() + ": issues");
  return cache;
}

void write_issue_cache(const Path& path, const IssueCache& cache) {
  if (path.has_parent_path()) create_directories(path.parent_path());
  write_file_atomically(path, dump({{"version", 1}, {"issues", as_json(cache)}}, 1) + "\n");
}

const IssueState* cached_state(const IssueCache& cache, std::string_view issue) {
  const auto address = parse_issue_address(issue);
  const auto found = address ? cache.find(address->reference()) : cache.end();
  return found == cache.end() ? nullptr : &found->second;
}

std::optional<Finding> check_issue_state(const IssueCache& cache, const std::string& issue) {
  using State = IssueState::State;
  const IssueState* known = cached_state(cache, issue);
  if (known == nullptr || (known->state == State::open && known->moved_to.empty())) return std::nullopt;
  const std::string what = known->state == State::not_found ? "does not exist, or is hidden from the token"
                           : known->state == State::open    ? "is open"
                                                            : "was " + name_of(known->state);
  const bool gone = known->state != State::open && known->state != State::not_found;
  return Finding{
      .kind = gone ? Finding::Kind::issue_closed : Finding::Kind::issue_unknown,
      .gates = gone,
      .message = formatted("{} {}{}{}, as of {}.", issue, known->moved_to.empty() ? "" : "has moved, and ", what,
                           known->reason.empty() ? "" : " (" + known->reason + ")", known->checked.substr(0, 10)),
      .suggestion = known->moved_to.empty() ? "" : "issue: " + known->moved_to};
}

}  // namespace attest
