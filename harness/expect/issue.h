#pragma once

#include <optional>
#include <string>

namespace attest {

/// Whether the text points at nothing that could be looked up: "TODO", "#0", "crbug.com/0000", "ask me".
bool is_placeholder(std::string_view issue);

/// Whether it is the path of a write-up, such as reports/findings/x.md.
bool is_write_up(std::string_view issue);

/// "owner/repo#N" in lower case, from that form or from the address of a GitHub issue or pull request.
std::optional<std::string> github_reference(std::string_view issue);

}  // namespace attest
