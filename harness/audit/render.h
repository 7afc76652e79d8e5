#pragma once

#include "audit/audit.h"
#include "render/document.h"

namespace attest {

std::string to_json(const Audit& audit);

/// Tables first, then advice, then the findings that gate. Unless `all`, long lists are cut short.
std::string render_audit(const Audit& audit, Document::Style style, bool all);

}  // namespace attest
