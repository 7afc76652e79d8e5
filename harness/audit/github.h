#pragma once

#include <set>

#include "audit/issue_cache.h"

namespace attest {

struct GitHubServer {
  std::string api;
  std::string token;  ///< No other server gets it.
};

struct GitHub {
  std::map<std::string, GitHubServer> servers;  ///< By the host of their issues.
  double max_wait = 120;                        ///< Seconds in all, for rate limits.

  /// github.com, and the Enterprise server of GITHUB_API_URL if there is one.
  static GitHub from_environment();
};

/// Brings the issues, from github_reference(), up to date: the longest unchecked first, so that interrupted syncs add
/// up. Returns why some were left as they were, or nothing.
std::string sync_issues(const GitHub& github, const std::set<std::string>& references, IssueCache& cache);

}  // namespace attest
