#pragma once

#include <memory>
#include <mutex>

#include "worker/process.h"

namespace attest {

/// A worker's program that has loaded its libraries and run nothing. A copy of it is a fresh worker in milliseconds.
/// docs/protocol.md describes its side.
class ForkServer {
 public:
  /// The one for this command and environment, which is started if need be. Null if it does not come up; starting
  /// the worker directly then shows why.
  static std::shared_ptr<ForkServer> find(const Strings& command, const Environment& environment,
                                          const Deadline& deadline);

  /// Asks for a worker under a keeper, with these as its descriptors 0 to 5. False if the server is gone.
  bool fork(const std::vector<int>& descriptors);

 private:
  bool start(const Strings& command, Environment environment, const Deadline& deadline);

  std::mutex mutex_;
  std::unique_ptr<Process> process_;
  bool has_failed_ = false;
};

}  // namespace attest
