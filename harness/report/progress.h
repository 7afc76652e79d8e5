#pragma once

#include <chrono>

#include "model/result.h"

namespace attest {

/// Shows on stderr how far a run is: a bar on a terminal, a plain line now and then in a log.
class Progress {
 public:
  explicit Progress(size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void add(const Result& result);

 private:
  size_t total_;
  size_t done_ = 0;
  size_t failed_ = 0;
  bool terminal_;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace attest
