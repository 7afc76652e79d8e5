#pragma once

#include "base/file.h"
#include "model/case.h"

namespace attest {

/// What the hook saw in the values of one call.
struct ValueSample {
  std::optional<double> spread;  ///< The standard deviation of a query's scores.
  double peak = 0;               ///< The largest score's magnitude.
  TextMap settings;              ///< Of its mask.
  bool has_empty_rows = false;
};

/// Equal calls of one process.
struct RecordedCall {
  Case c;
  size_t count = 0;
  std::vector<ValueSample> samples;
};

struct Recording {
  std::vector<RecordedCall> calls;
  std::map<std::string, size_t> problems;  ///< How many calls no case states, by the reason.
};

/// Reads the logs that the hook left in a folder.
Recording read_recording(const Path& folder);

/// Throws InputError.
Case with_settings(const Case& c, const TextMap& settings);

}  // namespace attest
