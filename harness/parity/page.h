#pragma once

#include <functional>

#include "parity/parity.h"
#include "render/document.h"

namespace attest {

/// `rerun` gives the command that compares one case again. Unless `all`, long lists are cut short.
std::string parity_page(const ParityReport& parity, Document::Style style, bool all,
                        const std::function<std::string(const std::string& case_id)>& rerun);

std::string to_json(const ParityReport& parity);

}  // namespace attest
