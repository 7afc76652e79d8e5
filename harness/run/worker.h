#pragma once

#include "model/result.h"
#include "protocol/arena.h"
#include "run/lane_spec.h"
#include "run/wrapper.h"

namespace attest {

struct WorkerOptions {
  double timeout = 120;  ///< Seconds per call, start-up and compilation excluded.
  bool echo = false;
  Deadline deadline;
  double compile_timeout = 1800;      ///< Seconds of compilation per call.
  int64_t resident_bytes = 16 << 20;  ///< Of the arena, kept between calls.
};

/// One process of a lane at a time, replaced when it dies.
class Worker {
 public:
  Worker(const LaneSpec& spec, const WorkerOptions& options) : spec_(spec), options_(options) {}

  /// Starts a process if none is running. If that fails, `absent` says why.
  const Hello& start();
  /// Abandons the case in progress.
  void stop() {
    process_.reset();
    wrapped_.reset();
  }
  void hang_up() {
    if (process_) process_->hang_up();
  }
  bool is_running() const { return process_ != nullptr; }
  bool is_wrapped() const { return !spec_.lane.wrap.empty(); }
  int64_t starts() const { return starts_; }
  int64_t calls() const { return calls_; }
  Arena& arena() { return arena_; }
  void trim_arena() { arena_.release_beyond(options_.resident_bytes); }
  /// Whether the last call ended in an error of the kernel's own, which left the worker usable.
  bool raised_cleanly() const { return raised_cleanly_; }

  /// Why the started worker's lane does not take the case, or nothing.
  std::string why_unsupported(const Case& c) const;
  /// Under --wrap, ends the process so that all that the tool found belongs to this case, and puts it in `result`.
  void finish_case(Result& result);

  /// The reply of a kernel that ran. Otherwise nothing, and `result` has the outcome: a refusal, an error, a crash,
  /// a timeout, or `not_run` without a GPU or memory. Either way `result` gets the time, the route, the end of stderr
  /// and the flags left changed.
  std::optional<Reply> call(const Call& call, Result& result);

 private:
  Hello read_hello();
  std::optional<Reply> read_reply(Result& result);
  void explain_death(Result& result);
  void retire(bool is_responsive);

  const LaneSpec& spec_;
  WorkerOptions options_;
  Arena arena_;
  std::unique_ptr<Process> process_;
  Hello hello_;
  std::vector<Condition> supports_;
  std::optional<WrappedRun> wrapped_;  ///< Of the current case, once it has made a call.
  int64_t starts_ = 0;
  int64_t calls_ = 0;
  int failed_starts_ = 0;
  bool raised_cleanly_ = false;
};

}  // namespace attest
