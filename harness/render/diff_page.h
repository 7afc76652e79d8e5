#pragma once

#include <functional>

#include "render/annotations.h"
#include "render/document.h"
#include "results/diff.h"

namespace attest {

/// What gates is an error, what a change made worse a warning, and the rest is left out.
std::vector<Annotation> annotations_of(const Diff& diff, const std::function<bool(Shift)>& gates);
std::string to_json(const Diff& diff);
std::string render_diff(const Diff& diff, const char* status, Document::Style style, bool all);

}  // namespace attest
