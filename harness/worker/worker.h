#pragma once

#include "lanes/lane_spec.h"
#include "model/result.h"
#include "protocol/arena.h"
#include "worker/wrapper.h"

namespace attest {

struct WorkerOptions {
  double timeout = 120;  ///< Seconds per call, start-up and compilation excluded.
  bool echo = false;
  Deadline deadline;
  double compile_timeout = 1800;      ///< Seconds of compilation per call.
  int64_t resident_bytes = 16 << 20;  ///< Of the arena, kept between calls.
};

/// What came of one call.
struct Answer {
  std::optional<Reply> reply;  ///< Of a kernel that ran.
  Judgement
      ending;  ///< Without a reply: a refusal, an error, a crash, a timeout, or `not_run` for want of a GPU or memory.
  Trace trace;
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
  bool is_wrapped() const { return !spec_.lane.choice.wrap.empty(); }
  int64_t starts() const { return starts_; }
  int64_t calls() const { return calls_; }
  /// That its calls have waited for others on the GPU.
  double queued_seconds() const { return queued_seconds_; }
  Arena& arena() { return arena_; }
  void trim_arena() { arena_.release_beyond(options_.resident_bytes); }
  /// The `supports` of the started worker or its lane that the case does not meet, or nothing.
  std::string unmet_supports(const Case& c) const;

  /// Under --wrap, ends the process so that all that the tool found belongs to this case.
  std::optional<WrappedRun> finish_case();

  /// For the calls that follow.
  void expect_gpu_fault(bool is_expected) { expects_gpu_fault_ = is_expected; }
  Answer call(const Call& call);

 private:
  Hello read_hello();
  Answer await_reply();
  Answer explain_death();
  void take_reply(Answer& answer) const;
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
  double queued_seconds_ = 0;
  int failed_starts_ = 0;
  bool expects_gpu_fault_ = false;
};

}  // namespace attest
