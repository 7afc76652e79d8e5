#pragma once

#include <string>
#include <string_view>

namespace attest {

/// Whether an environment variable's name alone says that it holds a token, a key or a password.
bool looks_secret(std::string_view variable);

/// By its name and its value: DB_PASS=hunter2 is one, and TWO_PASS=1 is not.
bool holds_secret(std::string_view variable, std::string_view value);

/// The text with ${NAME} for the value of each such variable, however it is escaped, and with stars for a URL's user
/// and password and for what has the shape of a well-known service's token. A shell command that is redacted so still
/// works here.
std::string redacted(std::string text);

}  // namespace attest
