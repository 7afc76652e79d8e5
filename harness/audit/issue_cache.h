#pragma once

#include "audit/audit.h"
#include "base/file.h"

namespace attest {

/// What GitHub last said of an issue or pull request.
struct IssueState {
  enum class State { open, closed, merged, deleted, not_found };

  State state = State::open;
  std::string reason;  ///< Why it was closed.
  std::string moved_to;
  std::string etag;
  std::string checked;  ///< UTC, ISO 8601.
};
constexpr auto enum_names(IssueState::State) { return name_list("open", "closed", "merged", "deleted", "not_found"); }

/// By IssueAddress::reference().
using IssueCache = std::map<std::string, IssueState>;

Path default_issue_cache();
/// Empty if there is no such file. Throws InputError.
IssueCache read_issue_cache(const Path& path);
void write_issue_cache(const Path& path, const IssueCache& cache);

/// Null if the issue is not on GitHub or was never synced.
const IssueState* cached_state(const IssueCache& cache, std::string_view issue);
/// A finding, without its rule and place, if the issue is no longer open where the rule says.
std::optional<Finding> check_issue_state(const IssueCache& cache, const std::string& issue);

}  // namespace attest
