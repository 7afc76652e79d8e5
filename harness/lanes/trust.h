#pragma once

#include "lanes/lane_spec.h"

namespace attest {

// A report or a journal says what to start, and may come from anybody. What it names is started unasked only if that is
// a shipped backend under harmless variables, or if the user has started the same before.

/// Notes in the user's state folder that they have started these lanes, with that command line.
void remember_launches(const std::vector<LaneSpec>& specs, const Strings& arguments, const Backends& backends);

/// By the lane's name, the values of --backend that stand for what a report says to start. Throws InputError.
TextMap replacement_backends(const std::vector<Lane>& lanes, const Strings& given);

/// restore_lane(), unless that would start something foreign: then it throws InputError, saying what. A lane that has a
/// replacement is started without its foreign parts.
LaneSpec restore_vetted_lane(Lane recorded, const LaneOptions& here, const TextMap& replacements,
                             const Backends& backends, bool is_trusted);

/// Throws likewise for the arguments that are taken from a journal.
void vet_arguments(const Strings& taken, const Backends& backends);

}  // namespace attest
