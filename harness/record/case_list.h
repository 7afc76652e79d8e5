#pragma once

#include "record/recorded_call.h"

namespace attest {

/// A case that stands for some calls.
struct ListedCase {
  std::string name;
  Case c;
  size_t calls = 0;  ///< 0 if it repeats another case with other values.
  double peak_score = 0;
};

/// Calls that differ only in their lengths become a few cases, and each call is counted once.
std::vector<ListedCase> few_cases_for(const std::vector<RecordedCall>& calls);

std::string recorded_case_file(const std::vector<ListedCase>& cases, const std::string& command);
bool is_recorded_case_file(const Path& path);

}  // namespace attest
