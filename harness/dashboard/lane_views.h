#pragma once

#include "dashboard/model.h"
#include "history/history.h"

namespace attest {

/// Without its nights. Nothing for an old absence that could not be given an arch.
std::optional<LaneView> view_lane(const Series& series, const Report& latest, const std::vector<Series>& all,
                                  double stale_before);

std::vector<NightView> view_nights(const Series& series, const std::vector<Timeline>& timelines);

/// `text` is NAME or NAME/ARCH.
inline bool is_named(const std::string& text, const std::string& name, const std::string& arch) {
  return text == name || text == name + "/" + arch;
}

/// Adds those of the expected lanes, each NAME or NAME/ARCH, that are not there.
void add_missing_lanes(const Strings& expected, std::vector<LaneView>& lanes);

}  // namespace attest
