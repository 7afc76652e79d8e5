#pragma once

#include "results/report.h"

namespace attest {

// Keeps secrets out of every text of a record, whichever field it is in. Records pass through here when they are made
// or read, and again when they are written.

void redact(RunInfo& run);
void redact(Lane& lane);
void redact(Group& group);
void redact(Result& result);
void redact(Report& report);

}  // namespace attest
