#pragma once

#include "cli/command.h"
#include "lanes/backends.h"
#include "results/report.h"

// What `attest run --resume` takes from an earlier run besides its results.
namespace attest {

/// Starts attest again with the arguments of the folder's journal added to those given, unless that adds none.
/// Throws InputError if there is no journal, or if what it would start needs `is_trusted`.
void become_journals_command(const Path& out, const Invocation& invocation, const Backends& backends, bool is_trusted);

/// The journal has no causes, but the folder's report of the same results may.
void keep_causes(const Path& out, Report& report);

}  // namespace attest
