#pragma once

#include "render/summary.h"

namespace attest {

/// For a terminal, after a run: counts per lane, then what needs attention. Failures come last, where the eye is.
std::string render_screen(const Summary& summary);

}  // namespace attest
