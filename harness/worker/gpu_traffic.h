#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/strings.h"
#include "worker/interrupt.h"
#include "worker/pace.h"

namespace attest {

/// What a lane's calls have shown so far: which settings cost it a context, and whether it is slow.
class CallHistory {
 public:
  void add(const std::string& case_id, double seconds, bool has_lost_context);
  bool foresees_a_loss(const std::string& case_id) const;
  /// Such a lane is seldom on the GPU.
  bool is_slow() const { return calls_.is_slow(); }

 private:
  struct Tally {
    int64_t calls = 0;
    int64_t losses = 0;
  };

  std::unordered_map<std::string, Tally> by_setting_;
  Pace calls_{/*to_judge_by=*/32};
};

/// The calls on one GPU. A kernel that faults sometimes hangs it, above all if other contexts have work there. NVIDIA's
/// driver ends that five seconds after another context has asked for its turn (Xid 109). So a call that will probably
/// fault runs alone, unless it is overdue.
class GpuTraffic {
 public:
  /// Lasts for one call.
  class Passage {
   public:
    /// `is_known_to_fault` if a rule says so. Otherwise the lane's history decides.
    Passage(GpuTraffic& traffic, std::string lane, std::string case_id, bool is_known_to_fault = false);
    Passage(const Passage&) = delete;
    Passage& operator=(const Passage&) = delete;
    ~Passage();

    bool is_alone() const { return kind_ == Kind::alone; }
    void note_lost_context() { has_lost_context_ = true; }

   private:
    enum class Kind { ignored, shared, alone };

    GpuTraffic& traffic_;
    std::string lane_;
    std::string case_id_;
    Kind kind_ = Kind::ignored;
    bool is_known_to_fault_;
    bool has_lost_context_ = false;
    Clock::time_point since_;
  };

  /// Lasts while a worker starts.
  class StartUp {
   public:
    explicit StartUp(GpuTraffic& traffic);
    StartUp(const StartUp&) = delete;
    StartUp& operator=(const StartUp&) = delete;
    ~StartUp();

   private:
    GpuTraffic& traffic_;
    Clock::time_point since_;
  };

  /// In seconds since a call began.
  struct Patience {
    double for_a_fault;  ///< After that, the usual calls go on beside one that should be alone.
    double for_any;      ///< It must outlast a stop of the GPU, but not a kernel's hang.
  };

  explicit GpuTraffic(Patience patience = {.for_a_fault = 0.5, .for_any = 8}) : patience_(patience) {}

  /// By a name such as `cuda:1`.
  static GpuTraffic& of(const std::string& device);

 private:
  using Beginnings = std::multiset<Clock::time_point>;

  static bool began_within(const Beginnings& calls, double seconds) {
    return !calls.empty() && seconds_since(*calls.rbegin()) < seconds;
  }
  bool has_recent(const Beginnings& calls) const { return began_within(calls, patience_.for_any); }
  bool is_clear_for_a_suspect() const;
  bool is_clear_to_share() const;

  Patience patience_;
  std::map<std::string, CallHistory> histories_;  ///< By lane.
  Beginnings sharing_;
  Beginnings alone_;
  Beginnings starting_;
  int waiting_to_be_alone_ = 0;
  std::mutex mutex_;
  std::condition_variable cleared_;
};

}  // namespace attest
