#include "expect/issue.h"

#include <algorithm>

#include "text/strings.h"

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

std::optional<std::string> github_reference(std::string_view issue) {
  std::string text = lowercase(trimmed(issue));
  for (const std::string_view prefix : {"https://", "http://", "www."}) {
    if (text.starts_with(prefix)) text.erase(0, prefix.size());
  }
  Strings parts;
  if (text.starts_with("github.com/")) {
    parts = split(text.substr(0, text.find_first_of("#?")), '/');
    if (parts.size() < 5 || (parts[3] != "issues" && parts[3] != "pull")) return std::nullopt;
    parts = {parts[1], parts[2], parts[4]};
  } else if (const size_t hash = text.find('#'); hash != std::string::npos) {
    parts = split(text.substr(0, hash), '/');
    parts.push_back(text.substr(hash + 1));
  }
  const std::string name = std::string("abcdefghijklmnopqrstuvwxyz-_") + digits;
  if (parts.size() != 3 || !is_made_of(parts[0], name) || !is_made_of(parts[1], name + ".") ||
      is_made_of(parts[1], ".") || !is_made_of(parts[2], digits) || is_made_of(parts[2], "0")) {
    return std::nullopt;
  }
  return parts[0] + "/" + parts[1] + "#" + parts[2];
}

}  // namespace attest
