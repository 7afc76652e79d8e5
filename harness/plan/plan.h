#pragma once

#include "base/file.h"
#include "plan/case_file.h"

namespace attest {

/// What one lane is to do with a case.
struct Assignment {
  size_t lane = 0;
  bool is_moved = false;  ///< The case stands for another, which is outside the lane's domain.
  bool is_called = true;
  std::string outside;  ///< If not empty, why the case itself is outside. A clean error is then a refusal.
};

struct PlannedCase {
  std::string id;  ///< parse_case_id() gives the case; a plan of a million holds only the text.
  std::string name;
  std::vector<Assignment> assignments;  ///< If there are none, every lane gets the case as it is.

  std::optional<Assignment> assignment_of(size_t lane) const;
};

/// The index-th of `count` parts, counted from 1. A case's part depends on its id alone.
struct Shard {
  int index = 1;
  int count = 1;

  bool holds(const std::string& id) const;
};

/// From "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

struct Selection {
  Strings sources;  ///< Suite names, files, folders and case ids.
  std::string filter;
  Shard shard;
};

/// Whether a source is a case id, and not a suite or a path.
bool is_case_id(const std::string& source);

/// These two throw InputError.
std::vector<CaseMatrix> read_sources(const Strings& sources, const Path& suites);
Condition parse_filter(const std::string& text, const std::vector<CaseMatrix>& matrices);

Strings ids_of(const std::vector<PlannedCase>& plan);

/// Such as "348:00c0ffee00c0ffee": the number of cases, and a hash of their ids that ignores order.
std::string plan_digest(const std::vector<PlannedCase>& plan);

/// The selected cases in file order, each once. `suites` is the folder of the shipped suites. Throws InputError.
std::vector<PlannedCase> make_plan(const Selection& selection, const Path& suites);

/// Of the shipped suites in that folder.
Strings suite_names(const Path& suites);

}  // namespace attest
