#pragma once

#include <string>
#include <string_view>

namespace attest {

/// Whether an environment variable's name says that it holds a token, a key or a password.
bool looks_secret(std::string_view variable);

/// The text with ${NAME} for the value of each such variable of this process, and with stars for a URL's password and
/// for what has the shape of a well-known service's token. A shell command that is redacted so still works here.
std::string redacted(std::string text);

}  // namespace attest
