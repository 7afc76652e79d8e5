#pragma once

#include "dashboard/changes.h"

namespace attest {

/// The date up to which a lane's losses are accepted, by NAME or NAME/ARCH.
using Acceptances = std::multimap<std::string, std::string>;

/// Each is LANE=DATE. Throws InputError.
Acceptances parse_acceptances(const Strings& texts);

/// Those of any night that still hold and are not accepted, the latest first. A rule that skips a case accepts its
/// loss.
std::vector<Loss> standing_losses(History& history, const LaneNights& nights, const Acceptances& accepted);

}  // namespace attest
