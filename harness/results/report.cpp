#include "results/report.h"

namespace attest {

const Lane& Report::lane(const std::string& name) const {
  return lanes.at(std::ranges::find(lanes, name, &Lane::name) - lanes.begin());
}

const Result* Report::find(const std::string& case_id, const std::string& lane) const {
  const auto found = std::ranges::find_if(
      results, [&](const Result& result) { return result.case_id == case_id && result.lane == lane; });
  return found == results.end() ? nullptr : &*found;
}

}  // namespace attest
