#pragma once

#include <set>

#include "audit/issue_cache.h"

namespace attest {

struct GitHub {
  std::string api = "https://api.github.com";
  std::string token;
  double max_wait = 120;  ///< Seconds in all, for rate limits.

  /// With GITHUB_API_URL, and GITHUB_TOKEN or GH_TOKEN.
  static GitHub from_environment();
};

/// Brings the issues ("owner/repo#N") up to date, the longest unchecked first, so that interrupted syncs add up.
/// Returns why it ended early, or nothing.
std::string sync_issues(const GitHub& github, const std::set<std::string>& references, IssueCache& cache);

}  // namespace attest
