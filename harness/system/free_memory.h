#pragma once

namespace attest {

/// The machine's memory, up to the limit of this process's container, job or service.
double total_bytes();

/// How much of that is free.
double available_bytes();

}  // namespace attest
