#pragma once

#include "base/file.h"
#include "protocol/descriptor.h"

namespace attest {

// The folder of --out.

/// Makes the folder, and fails now rather than after the run if it cannot be written.
void prepare_output_folder(const Path& folder);

/// Also keeps other commands out of it while the descriptor lives. Throws InputError if one is at work there.
Descriptor claim_output_folder(const Path& folder);

/// The value of --out among arguments that may not even parse.
Path output_folder_in(const Strings& arguments, const Path& otherwise);

/// After a command has failed: sets aside the reports that it was to replace, so that nobody takes them for its own.
/// Those that it was to read stay, as do those of a command that is still at work.
void set_stale_reports_aside(const Path& folder, const Strings& arguments);

}  // namespace attest
