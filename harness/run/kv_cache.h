#pragma once

#include "run/request.h"
#include "run/worker.h"

namespace attest {

/// Runs the steps of an sdpa_with_kv_cache problem, checking both caches after each, and returns `out` for all of
/// them. A worker without the feature gets plain sdpa on views of the caches. On failure `result` has the outcome.
std::optional<Outputs> replay_steps(const Problem& problem, Worker& worker, Result& result);

/// The call for the `length` tokens from `first` of a worker that has the feature.
Request cache_request(const Problem& problem, int64_t first, int64_t length, const Strings& features);

/// The same step as plain sdpa on views of the caches.
Request composed_request(const Problem& problem, int64_t first, int64_t length, const Strings& features);

}  // namespace attest
