#pragma once

#include <chrono>
#include <string>

namespace attest {

/// Shows on stderr how far a run is: a bar on a terminal, a plain line now and then in a log.
class Progress {
 public:
  Progress(size_t total, std::string things);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void add(bool failed = false);
  /// Clears the terminal's line, for other output.
  void erase() const;

 private:
  size_t total_;
  std::string things_;
  size_t done_ = 0;
  size_t failed_ = 0;
  bool terminal_;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace attest
