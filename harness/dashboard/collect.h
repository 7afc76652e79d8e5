#pragma once

#include "dashboard/losses.h"
#include "dashboard/model.h"
#include "history/history.h"

namespace attest {

struct SiteOptions {
  std::string title = "attest";
  double stale_hours = 18;
  bool is_live = false;    ///< Staleness counts from now, not from the newest run.
  Strings expected_lanes;  ///< Each NAME or NAME/ARCH.
  Acceptances accepted_losses;
};

/// All but the rules. `latest` is the history's latest_reports().
Site collect_site(History& history, const std::vector<Report>& latest, const SiteOptions& options);

}  // namespace attest
