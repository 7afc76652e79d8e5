#pragma once

namespace attest {

/// Adds a night to a generated history, rebuilds the site, and opens it in Chromium.
void time_history();

}  // namespace attest
