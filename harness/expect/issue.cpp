#include "expect/issue.h"

#include <algorithm>

#include "base/strings.h"

namespace attest {
namespace {

constexpr const char* digits = "0123456789";

bool is_made_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// The word that names the issue: "123" in "owner/repo#123", "x" in "findings/x.md".
std::string last_word(std::string text) {
  if (is_write_up(text)) text.resize(text.size() - 3);
  text.erase(text.find_last_not_of("/.)>: ") + 1);
  const bool is_a_file_name = contains(text, "findings/") && !contains(text, "://");
  return text.substr(text.find_last_of(is_a_file_name ? "/" : "/#-=<(: ") + 1);
}

std::string without_scheme(std::string_view url) {
  std::string text = lowercase(trimmed(url));
  for (const std::string_view prefix : {"https://", "http://", "www."}) {
    if (text.starts_with(prefix)) text.erase(0, prefix.size());
  }
  return text;
}

std::string host_in(const char* variable) {
  const std::string url = without_scheme(environment_variable(variable));
  return url.substr(0, url.find('/'));
}

}  // namespace

bool is_write_up(std::string_view issue) { return !contains(issue, "://") && lowercase(issue).ends_with(".md"); }

bool is_placeholder(std::string_view issue) {
  const std::string text = lowercase(trimmed(issue)), word = last_word(text);
  if (word.empty() || is_made_of(word, "0") || is_made_of(word, "?") || is_made_of(word, "n") ||
      (word.size() > 2 && is_made_of(word, "x")) ||
      contains({"todo", "tbd", "tba", "fixme", "none", "unknown", "placeholder", "new", "issues", "pull"}, word)) {
    return true;
  }
  if (is_write_up(text)) return false;
  if (contains(Strings{"todo", "tbd", "fixme", "xxx"}, text.substr(0, text.find('-')))) return true;
  const size_t scheme = text.find("://");
  if (scheme != std::string::npos) return text.find('/', scheme + 3) >= text.size() - 1;
  return text.find_first_of(digits + 1) == std::string::npos;
}

std::string own_github_host() {
  const std::string api = host_in("GITHUB_API_URL");
  if (api.empty() || api == "api.github.com") return public_github;
  if (std::string server = host_in("GITHUB_SERVER_URL"); !server.empty()) return server;
  return api.starts_with("api.") ? api.substr(api.find('.') + 1) : api;
}

std::string IssueAddress::reference() const {
  return (host == public_github ? "" : host + "/") + repository + "#" + number;
}

IssueAddress IssueAddress::from_reference(const std::string& reference) {
  const size_t hash = reference.find('#');
  const bool has_host = std::ranges::count(reference, '/') > 1;
  const size_t start = has_host ? reference.find('/') + 1 : 0;
  return {.host = has_host ? reference.substr(0, start - 1) : public_github,
          .repository = reference.substr(start, hash - start),
          .number = reference.substr(hash + 1)};
}

std::optional<IssueAddress> parse_issue_address(std::string_view issue) {
  const std::string text = without_scheme(issue);
  Strings parts = split(text.substr(0, text.find_first_of("#?")), '/');
  if (parts.size() >= 5 && (parts[3] == "issues" || parts[3] == "pull")) {
    parts = {parts[0], parts[1], parts[2], parts[4]};
  } else if (parts.size() == 2 && contains(text, "#") && !contains(text, "?")) {
    parts = {own_github_host(), parts[0], parts[1], text.substr(text.find('#') + 1)};
  } else {
    return std::nullopt;
  }
  const std::string name = std::string("abcdefghijklmnopqrstuvwxyz-_") + digits;
  if (!is_made_of(parts[1], name) || !is_made_of(parts[2], name + ".") || is_made_of(parts[2], ".") ||
      !is_made_of(parts[3], digits) || is_made_of(parts[3], "0")) {
    return std::nullopt;
  }
  return IssueAddress{.host = parts[0], .repository = parts[1] + "/" + parts[2], .number = parts[3]};
}

std::optional<std::string> github_reference(std::string_view issue) {
  const auto address = parse_issue_address(issue);
  if (!address || (address->host != public_github && address->host != own_github_host())) return std::nullopt;
  return address->reference();
}

}  // namespace attest
