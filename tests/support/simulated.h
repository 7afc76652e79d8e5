#pragma once

#include <functional>

#include "model/case.h"
#include "results/report.h"

// Reports that no kernel produced.
namespace attest {

using Behaviour = std::function<Outcome(const Case&, const Lane&)>;

Strings suite_ids(const std::string& suite);
Lane simulated_lane(const std::string& platform, const std::string& arch, bool flash,
                    const std::string& torch = "2.14.1");
/// The start of the nightly so many days after 2026-01-01.
std::string simulated_night(int night);
/// Judged under no rules.
Report simulate(const Strings& ids, const std::vector<Lane>& lanes, const Behaviour& behaviour);

/// On one simulated lane, and judged with no rules.
Report judged_simulation(const Strings& ids, const std::function<Outcome(const Case&)>& kernel);

}  // namespace attest
