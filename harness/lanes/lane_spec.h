#pragma once

#include "expr/condition.h"
#include "lanes/backends.h"

namespace attest {

/// The command-line flags that choose lanes.
struct LaneOptions {
  Strings backends;    ///< Each is [NAME=]BACKEND[@PROFILE]. Empty means the default backends.
  std::string python;  ///< Empty means the backend's own, or else python3.
  std::string device = "cpu";
  Strings precision;  ///< Classes for every lane; an entry may list several, with commas.
  Strings profiles;   ///< A backend that names none gets a lane for each.
  std::string supports;
  std::string wrap;
  Strings conventions;  ///< Each is NAME=VALUE, or several with commas.
  bool forbids_fallback = false;
  Strings promises;
  std::string arrays;  ///< For python: lanes. Empty means torch.
  std::string axes;    ///< Likewise. Empty means the function's own, or else bhsd.
};

inline const Strings array_libraries = {"torch", "numpy", "jax", "mlx"};
inline const Strings axis_orders = {"bhsd", "bshd"};

/// The parts of [NAME=]BACKEND[@PROFILE].
struct LaneArgument {
  std::string name;
  std::string backend;
  std::string profile;
};

/// Throws InputError.
LaneArgument parse_lane_argument(const std::string& argument);

/// How to start a lane's workers.
struct LaneSpec {
  Lane lane;
  Strings command;
  TextMap environment;  ///< Added to attest's own.
  Strings variables;    ///< Those that `lane.env` records.
  std::string hint;
  std::string supports;          ///< That of its worker, once one has started.
  bool compiles = false;         ///< Likewise.
  std::string arrays;            ///< The library whose arrays its function takes, unless that is torch.
  bool forks = false;            ///< Its command can be a ForkServer.
  bool exports_adapter = false;  ///< As its manifest says.
};

std::vector<Lane> lanes_of(const std::vector<LaneSpec>& specs);

/// It must be among them.
inline const LaneSpec& spec_named(const std::vector<LaneSpec>& specs, const std::string& name) {
  return *std::ranges::find_if(specs, [&](const LaneSpec& spec) { return spec.lane.name == name; });
}

/// `variables` are recorded in each lane, beside those known to affect kernels. Throws InputError.
std::vector<LaneSpec> resolve_lanes(const LaneOptions& options, const Backends& backends,
                                    const Strings& variables = {});

/// A report's lane as it ran, with its variables and its profile's settings, but on this machine's GPUs. The `python`,
/// `device`, `supports`, `wrap`, `arrays` and `axes` of `here` replace the recorded ones unless they are empty, and its
/// precision classes and conventions are added. Throws InputError.
LaneSpec restore_lane(const Lane& recorded, const LaneOptions& here, const Backends& backends);

/// A condition on the case's parameters alone; an empty one always holds. Throws InputError.
Condition parse_supports(const std::string& text, const std::string& source);

/// Takes the facts, precision classes and conventions from the lane's worker, or why it is absent.
void adopt_hello(Lane& lane, const Hello& hello);

}  // namespace attest
