#pragma once

#include <mutex>

#include "plan/plan.h"
#include "protocol/descriptor.h"
#include "results/report.h"

namespace attest {

/// A run's results as they come, one JSON object per line, from which a killed run continues.
class Journal {
 public:
  /// The last two continue the folder's journal, if there is one. The last does so even for a lane whose code is
  /// unknown.
  enum class Mode { replace, resume, resume_on_trust };

  /// Throws InputError if the journal to continue is of other cases.
  Journal(const Path& folder, const RunInfo& run, const std::vector<PlannedCase>& plan, Mode mode);

  /// The arguments of the run that began the folder's journal, if it has one.
  static std::optional<Strings> arguments_in(const Path& folder);

  /// Throws InputError if the earlier results are of other lanes or other code. An absent lane gets the facts that it
  /// had.
  void begin(const std::vector<Lane*>& lanes);
  /// The next earlier result of this case and lane, each once.
  std::optional<Result> take(const std::string& case_id, const std::string& lane);
  void add(const Result& result);
  /// A resumed run then takes none of the GPU oracle's passes.
  void distrust_gpu_oracle();

  /// If not empty, why it takes no more.
  std::string failure() const;
  size_t taken() const { return taken_; }
  size_t damaged() const { return damaged_; }
  int64_t last_worker() const { return last_worker_; }

 private:
  bool read_earlier(const std::string& plan, const std::string& run_id);
  void check_code(const Lane& earlier, const Lane& now) const;
  void append(const std::string& line);
  [[noreturn]] void refuse(const std::string& reason) const;

  Path path_;
  Mode mode_;
  Descriptor file_;
  std::string command_;
  std::map<std::string, Lane> lanes_;
  std::map<std::pair<std::string, std::string>, std::vector<Result>> earlier_;
  size_t taken_ = 0;
  size_t damaged_ = 0;
  int64_t last_worker_ = 0;
  std::string failure_;
  mutable std::mutex mutex_;
};

}  // namespace attest
