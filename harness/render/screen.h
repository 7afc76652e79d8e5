#pragma once

#include "render/summary.h"

namespace attest {

/// For a terminal, after a run: each lane, then what needs attention, in order of harm. With the `closing_lines` that
/// follow it, it fits in 40 lines unless the lanes alone need more.
std::string render_screen(const Summary& summary, size_t closing_lines = 3);

}  // namespace attest
