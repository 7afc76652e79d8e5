#pragma once

#include "call/request.h"

// What is asked of the GPU oracle, and how its answer is checked.
namespace attest {

/// What a GPU oracle must know for a case. `serving` has ragged batches, features and codes, but no gradients or masks.
enum class GpuReach { dense, serving, beyond };
GpuReach reach_needed(const Case& c, const Precision& precision);

Request judging_request(const Problem& problem, const Outputs& outputs, const Precision& precision);

/// From the answered request. Nothing unless every output passes with room to spare, and zeros would not.
std::optional<Judgement> clear_pass(const Problem& problem, const Outputs& outputs, const Request& answered);

/// How the CPU oracle disagrees with such a pass, or nothing: on the worst rows of `out` and dq, or on everything.
std::string disagreement_on_rows(const Problem& problem, const Precision& precision, const Judgement& pass);
std::string disagreement_on_all(Oracle& oracle, const Outputs& outputs, const Precision& precision,
                                const Judgement& pass);

}  // namespace attest
