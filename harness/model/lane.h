#pragma once

#include "base/strings.h"
#include "model/convention.h"
#include "model/domain.h"
#include "model/precision.h"
#include "model/promise.h"
#include "protocol/messages.h"

namespace attest {

/// How the user chose a lane, so that it can be chosen again. An empty text is a flag that was not given.
struct LaneChoice {
  std::string backend;  ///< [NAME=]BACKEND[@PROFILE]
  std::string profile;
  std::string python;
  std::string device;
  Strings precision;
  Strings conventions;
  Strings promises;
  bool forbids_fallback = false;
  std::string supports;
  std::string wrap;
  std::string arrays;
  std::string axes;

  /// As flags, which is also how reports store it.
  Strings stored() const;
  /// Reports have keys of their own for `supports` and `wrap`, so it leaves those.
  void restore(const Strings& flags);
  bool empty() const { return stored().empty(); }
};

/// A backend on a device under a profile, with what its worker reported.
struct Lane {
  std::string name;
  std::string backend;
  std::string profile;
  LaneChoice choice;
  std::string absent;  ///< If not empty, why it could not start.
  Facts facts;
  TextMap env;
  std::vector<PrecisionClass> precision;  ///< Declared by the worker or by --precision.
  TextMap settings;                       ///< What its profile sets. Keys are env.NAME or numerics.NAME.
  bool simulated = false;                 ///< Its facts were written down, not reported by the machine that ran it.
  std::string code;         ///< A digest of the files that its worker runs, or of --code-id. Empty if neither is known.
  Conventions conventions;  ///< Declared by the worker or by --convention.
  Domain domain;            ///< Empty if the run had nothing to move, or no probe was answered.
  std::string plan;         ///< If cases moved, the digest of its own cases in all shards.
  std::map<std::string, size_t> triggers;  ///< For each kind, how many cases were compared.
  std::vector<int> gpus;                   ///< Those that shared its cases, if the machine has several.
  Strings idle_gpus;                       ///< Why the others got none; one sentence each.
};

/// Such a variable belongs to the machine, not to the lane.
bool chooses_devices(const std::string& variable);
/// Its `env` without those.
TextMap portable_env(const Lane& lane);

/// What its profile sets under "env." or "numerics.", by plain name.
TextMap profile_settings(const Lane& lane, std::string_view prefix);

/// What could change results, such as "version.torch was 2.11.0 and is 2.14.1".
Strings lane_differences(const Lane& before, const Lane& now);

/// A sentence for each way in which less is now asked of the lane: a smaller domain, a wider bound, a looser
/// convention, a promise less.
Strings lane_losses(const Lane& before, const Lane& now);

/// Such as "env.A=1 and numerics.tf32=true".
std::string describe_settings(const TextMap& settings);

}  // namespace attest
