#pragma once

#include <optional>
#include <string>

namespace attest {

/// Whether the text points at nothing that could be looked up: "TODO", "#0", "crbug.com/0000", "ask me".
bool is_placeholder(std::string_view issue);

/// Whether it is the path of a write-up, such as reports/findings/x.md.
bool is_write_up(std::string_view issue);

constexpr const char* public_github = "github.com";

/// The host of the GitHub that GITHUB_API_URL belongs to: github.com, or an Enterprise server.
std::string own_github_host();

/// An issue or pull request, in lower case.
struct IssueAddress {
  std::string host;
  std::string repository;  ///< "owner/repo"
  std::string number;

  /// "owner/repo#N" on github.com, and "host/owner/repo#N" elsewhere.
  std::string reference() const;
  static IssueAddress from_reference(const std::string& reference);
};

/// From a URL of GitHub's shape on any host, or from "owner/repo#N", which is on our own GitHub.
std::optional<IssueAddress> parse_issue_address(std::string_view issue);

/// Its reference, if it is on github.com or on our own GitHub.
std::optional<std::string> github_reference(std::string_view issue);

}  // namespace attest
