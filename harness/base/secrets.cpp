#include "base/secrets.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/escaped.h"
#include "base/strings.h"

namespace attest {
namespace {

constexpr std::string_view stars = "***";
constexpr size_t shortest_secret = 8;  // A shorter word may well be innocent text.

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_name_character(char c) { return is_alphanumeric(c) || c == '_'; }

std::string_view leading_run(std::string_view text, bool (*belongs)(char)) {
  return text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
}

// Whether a part of the name is one of `whole`, or ends in one of `endings`.
bool has_name_part(std::string_view variable, const Strings& whole, const Strings& endings) {
  return std::ranges::any_of(split(lowercase(variable), '_'), [&](const std::string& part) {
    return contains(whole, part) ||
           std::ranges::any_of(endings, [&](const std::string& end) { return part.ends_with(end); });
  });
}

// These names are also those of plain settings, such as TWO_PASS, so the value decides.
bool may_be_secret(std::string_view variable) {
  if (variable == "PWD" || variable == "OLDPWD") return false;
  return has_name_part(variable, {"pass", "pw", "dsn", "jwt", "bearer", "creds", "cookie", "authorization"},
                       {"pwd", "passphrase", "passcode", "webhook", "secrets", "accesskey", "secretkey", "privatekey",
                        "sshpass", "dbpass", "pgpass", "connectionstring"}) ||
         lowercase(variable).ends_with("connection_string");
}

bool names_a_plain_key(std::string_view variable) {
  return std::ranges::any_of(std::array{"cache_key", "project_key", "public_key", "restore_key", "sort_key"},
                             [&](const char* ending) { return lowercase(variable).ends_with(ending); });
}

// USER:PASSWORD@HOST, with or without a scheme, or a connection string, a signed URL or a header.
bool holds_credentials(std::string_view value) {
  const size_t start = contains(value, "://") ? value.find("://") + 3 : 0, at = value.rfind('@');
  const std::string_view user = value.substr(start, value.find(':', start) - start);
  const bool has_password = at != std::string_view::npos && start + user.size() < at &&
                            user.find_first_of("/ @") == std::string_view::npos && !contains(value, " ") &&
                            !contains(value, "@sha256:");
  return has_password ||
         std::ranges::any_of(std::array{"password=", ";pwd=", "token=", "sig=", "signature=", "accountkey=", "bearer "},
                             [&](const char* key) { return contains(lowercase(value), key); });
}

// Letters mixed with digits or with capitals, unlike a word.
bool looks_random(std::string_view word) {
  const auto has = [&](auto is_of_kind) {
    return std::ranges::any_of(word, [&](unsigned char c) { return is_of_kind(c) != 0; });
  };
  return has(isalpha) && (has(isdigit) || (has(islower) && has(isupper)));
}

class Secret {
 public:
  Secret(std::string_view name, std::string_view value)
      : name_(name), value_(value), escaped_(value), placeholder_("${" + name_ + "}") {
    for (std::string_view rest = value; !rest.empty();) {
      const std::string_view run = leading_run(rest, is_alphanumeric);
      if (run.size() >= 2 * shortest_secret && looks_random(run)) random_runs_.emplace_back(run);
      rest.remove_prefix(std::max<size_t>(run.size(), 1));
    }
  }

  const std::string& placeholder() const { return placeholder_; }
  size_t size() const { return value_.size(); }

  // How many bytes of the text it takes up from `at` on; 0 if it is not there.
  size_t length_at(std::string_view text, size_t at) const {
    const std::string_view before = text.substr(0, at);
    const bool starts_a_word = before.empty() || !is_alphanumeric(before.back());
    const size_t length = escaped_.length_at_start_of(text.substr(at));
    if (length == 0 && before.ends_with('\'') && contains(value_, " ")) return length_of_wrapped_part(text.substr(at));
    if (length == 0) return starts_a_word ? length_of_piece(text.substr(at)) : 0;
    const bool is_number = std::ranges::all_of(value_, is_digit);
    if (value_.size() >= shortest_secret && !is_number) return length;
    const bool is_a_word =
        starts_a_word && !before.ends_with('.') && leading_run(text.substr(at + length), is_alphanumeric).empty();
    const bool is_telling = value_.size() >= shortest_secret || (value_.size() >= 6 && looks_random(value_));
    return is_a_word && (is_telling || ends_with_name(before)) ? length : 0;
  }

 private:
  // What is left when a program cuts it short, or prints one line of it.
  size_t length_of_piece(std::string_view text) const {
    const std::string_view word = leading_run(text, is_alphanumeric);
    const auto has_word = [&](const std::string& run) { return contains(run, word); };
    return word.size() >= shortest_secret && std::ranges::any_of(random_runs_, has_word) ? word.size() : 0;
  }

  // Python's pprint breaks a long text at its spaces, and quotes each part.
  size_t length_of_wrapped_part(std::string_view text) const {
    const std::string_view part = text.substr(0, text.find('\''));
    return part.size() >= shortest_secret / 2 && contains(value_, part) ? part.size() : 0;
  }

  // As in NAME=, or in 'NAME': '
  bool ends_with_name(std::string_view text) const {
    return text.substr(0, text.find_last_not_of(R"( ='":,b\)") + 1).ends_with(name_);
  }

  std::string name_;
  std::string value_;
  EscapedText escaped_;
  std::string placeholder_;
  Strings random_runs_;
};

// The longest first, since one may hold another.
std::vector<Secret> secrets_in_environment() {
  std::vector<Secret> secrets;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    const std::string_view value = trimmed(text.substr(std::min(name.size() + 1, text.size())));
    if (holds_secret(name, value)) secrets.emplace_back(name, value);
  }
  std::ranges::stable_sort(secrets, std::greater(), &Secret::size);
  return secrets;
}

// In one pass that skips the placeholders, so that redacting twice changes nothing.
void hide_values(std::string& text, const std::vector<Secret>& secrets) {
  std::string hidden;
  for (size_t at = 0; at < text.size();) {
    size_t length = 0;
    for (const Secret& secret : secrets) {
      const bool is_hidden = std::string_view(text).substr(at).starts_with(secret.placeholder());
      length = is_hidden ? secret.placeholder().size() : secret.length_at(text, at);
      if (length == 0) continue;
      hidden += secret.placeholder();
      break;
    }
    if (length == 0) hidden += text[at];
    at += std::max<size_t>(length, 1);
  }
  text = std::move(hidden);
}

// NAME=VALUE and 'NAME': 'VALUE', for a variable that only a worker or its command has.
void hide_assignments(std::string& text) {
  const auto is_capital = [](char c) { return (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_'; };
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_capital(text[at]) || (at > 0 && is_name_character(text[at - 1]))) continue;
    const std::string name(leading_run(std::string_view(text).substr(at), is_capital));
    at += name.size();
    for (const std::string_view link : {"='", "=\"", "=", "': '", "\": \""}) {
      if (!std::string_view(text).substr(at).starts_with(link)) continue;
      const size_t start = at + link.size();
      const size_t end = link == "=" ? text.find_first_of(" \t\n'\"\\;&", start) : text.find(link.back(), start);
      const std::string value = text.substr(start, end - start);
      if (value.size() >= shortest_secret && !contains(value, "$") && !contains(value, stars) &&
          holds_secret(name, value))
        text.replace(start, value.size(), "${" + name + "}");
      break;
    }
  }
}

// scheme://USER:PASSWORD@host. A token often stands in the user's place.
void hide_url_credentials(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const std::string_view authority = std::string_view(text).substr(at, text.find_first_of("/ \t\n'\"", at) - at);
    const size_t length = authority.rfind('@');
    if (length == std::string::npos) continue;
    const std::string_view credentials = authority.substr(0, length);
    const bool is_in_a_variable = credentials.starts_with('$') || contains(credentials, ":$");
    if (!is_in_a_variable && credentials != "git") text.replace(at, length, stars);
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
  return has_name_part(variable, {"key", "pat", "auth"},
                       {"token", "secret", "password", "passwd", "apikey", "credential", "credentials"});
}

bool holds_secret(std::string_view variable, std::string_view value) {
  if (holds_credentials(value)) return true;
  if (names_a_plain_key(variable) || (!looks_secret(variable) && !may_be_secret(variable))) return false;
  const bool is_a_switch = parse_boolean(value) || (value.size() < 4 && parse_number(value));
  const bool is_a_path = value.starts_with('/') && access(std::string(value).c_str(), F_OK) == 0;
  return !value.empty() && !is_a_switch && !is_a_path;
}

std::string redacted(std::string text) {
  static const std::vector<Secret> secrets = secrets_in_environment();
  if (!secrets.empty()) hide_values(text, secrets);
  hide_assignments(text);
  hide_url_credentials(text);
  hide_known_tokens(text);
  return text;
}

}  // namespace attest
