#include "worker/redacted_stream.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/secrets.h"
#include "base/strings.h"

namespace attest {
namespace {

constexpr size_t longest_secret_bytes = 128 << 10;  // Linux's limit for a variable.

// Each run of whole lines that begins a longer secret, such as a private key.
Strings find_secrets_first_lines() {
  Strings beginnings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string value(trimmed(variable.substr(variable.find('=') + 1)));
    if (!contains(value, "\n") || redacted(value) == value) continue;
    for (size_t end = value.find('\n'); end != std::string::npos; end = value.find('\n', end + 1))
      beginnings.push_back(value.substr(0, end + 1));
  }
  return beginnings;
}

std::string_view without_unfinished_line(std::string_view text) { return text.substr(0, text.rfind('\n') + 1); }

// The leading lines that no later text can make part of a secret.
std::string_view settled_lines(std::string_view text) {
  static const Strings beginnings = find_secrets_first_lines();
  while (true) {
    text = without_unfinished_line(text);
    const auto begun =
        std::ranges::find_if(beginnings, [&](const std::string& lines) { return text.ends_with(lines); });
    if (begun == beginnings.end()) return text;
    text.remove_suffix(begun->size());
  }
}

}  // namespace

std::string RedactedStream::add(std::string_view bytes) {
  held_ += bytes;
  std::string settled(settled_lines(held_));
  held_.erase(0, settled.size());
  std::string released = redacted(std::move(settled));
  if (held_.size() > 2 * longest_secret_bytes) released += release_part_of_long_line();
  return released;
}

std::string RedactedStream::release_part_of_long_line() {
  // The last word may be half a token, whose other half would not be recognised after stars.
  size_t last_word = held_.find_last_of(" \t\r\n") + 1;
  if (held_.size() - last_word > longest_secret_bytes) last_word = held_.size();
  held_ = redacted(held_.substr(0, last_word)) + held_.substr(last_word);
  if (held_.size() <= longest_secret_bytes) return "";
  std::string released = held_.substr(0, held_.size() - longest_secret_bytes);
  held_.erase(0, released.size());
  return released;
}

std::string RedactedStream::flush() { return redacted(std::exchange(held_, {})); }

}  // namespace attest
