#pragma once

#include "call/request.h"

// What is asked of the GPU oracle, and how its answer is checked.
namespace attest {

/// Whether the GPU oracle's part of the model covers the case. It has none of the rules for the edges.
bool suits_gpu_oracle(const Case& c, const Precision& precision);

Request judging_request(const Problem& problem, const Outputs& outputs, const Precision& precision);

/// From the answered request. Nothing unless every output passes with room to spare, and zeros would not.
std::optional<Judgement> clear_pass(const Problem& problem, const Outputs& outputs, const Request& answered);

/// How the CPU oracle disagrees with such a pass, or nothing: on the worst rows of `out` and dq, or on everything.
std::string disagreement_on_rows(const Problem& problem, const Precision& precision, const Judgement& pass);
std::string disagreement_on_all(Oracle& oracle, const Outputs& outputs, const Precision& precision,
                                const Judgement& pass);

}  // namespace attest
