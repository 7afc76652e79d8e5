#pragma once

#include <c10/core/Device.h>

#include "dispatch.h"
#include "protocol/messages.h"

namespace attest {

/// "cuda", "rocm" or "none".
std::string gpu_platform();

/// A GPU's index comes from ATTEST_DEVICE. ROCm builds call their device "cuda" too.
c10::Device device_for(const std::string& platform);

/// Empty if the lane can run here.
std::string why_absent(const std::string& platform, c10::Device device, Kernel kernel);

Facts device_facts(const std::string& platform, c10::Device device);

int gpu_count();

double score_count(const Call& call);

/// The math kernel holds every score several times over, and on the CPU Linux would kill it rather than say no.
void refuse_scores_beyond_memory(const Call& call);

/// After some GPU errors, such as a misaligned address, every later call fails too.
bool context_is_lost(c10::Device device);

}  // namespace attest
