#pragma once

#include <string>

namespace tiled {

/// The code object of ../cuda/attention.cu for a target such as "gfx90a:sramecc+:xnack-". Compiling when the worker
/// starts needs no list of arches. Throws std::runtime_error.
std::string compile_kernels(const std::string& target);

}  // namespace tiled
