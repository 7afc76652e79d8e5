#include "text/secrets.h"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "text/strings.h"

namespace attest {
namespace {

constexpr std::string_view stars = "***";

// The values and their names, the longest first. A short value, or a path to a key, would match innocent text.
std::vector<std::pair<std::string, std::string>> secrets_in_environment() {
  constexpr size_t shortest_secret = 8;
  std::vector<std::pair<std::string, std::string>> secrets;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    const std::string_view value = trimmed(text.substr(std::min(name.size() + 1, text.size())));
    const bool is_path = value.starts_with('/') && access(std::string(value).c_str(), F_OK) == 0;
    if (looks_secret(name) && value.size() >= shortest_secret && !is_path) secrets.emplace_back(value, name);
  }
  std::ranges::sort(secrets, std::greater(), [](const auto& secret) { return secret.first.size(); });
  return secrets;
}

// scheme://user:PASSWORD@host
void hide_url_passwords(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const size_t end = text.find_first_of("@/ \t\n'\"", at);
    if (end == std::string::npos || text[end] != '@') continue;
    const size_t colon = text.find(':', at);
    if (colon < end && text[colon + 1] != '$') text.replace(colon + 1, end - colon - 1, stars);
  }
}

void hide_known_tokens(std::string& text) {
  constexpr size_t shortest_body = 20;
  for (const std::string_view prefix : {"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "hf_"}) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) {
      at += prefix.size();
      const auto body = text.begin() + static_cast<ptrdiff_t>(at);
      const auto end = std::find_if_not(body, text.end(), [](unsigned char c) { return std::isalnum(c) || c == '_'; });
      // A token has capitals, unlike a function such as hf_scaled_dot_product_attention.
      if (end - body >= shortest_body && std::any_of(body, end, [](unsigned char c) { return std::isupper(c); }))
        text.replace(body, end, stars);
    }
  }
}

}  // namespace

bool looks_secret(std::string_view variable) {
  return std::ranges::any_of(split(lowercase(variable), '_'), [](const std::string& part) {
    const auto ends_with = [&](const std::string& word) { return part.ends_with(word); };
    return contains({"key", "pat", "auth"}, part) ||
           std::ranges::any_of(Strings{"token", "secret", "password", "passwd", "apikey", "credential", "credentials"},
                               ends_with);
  });
}

std::string redacted(std::string text) {
  static const auto secrets = secrets_in_environment();
  for (const auto& [value, name] : secrets) boost::replace_all(text, value, "${" + name + "}");
  hide_url_passwords(text);
  hide_known_tokens(text);
  return text;
}

}  // namespace attest
