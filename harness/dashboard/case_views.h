#pragma once

#include "dashboard/model.h"

// What the site says of the cases themselves.
namespace attest {

/// By row; empty for another runner's test.
using SiteCases = std::vector<std::optional<Case>>;

/// Those that any of the cases uses.
std::vector<ParameterView> view_parameters(const SiteCases& cases);

std::vector<TriggerView> view_triggers(const SiteCases& cases);

/// Nothing unless it is the failure of a serving step.
std::optional<StepView> view_step(const Result& result);

}  // namespace attest
