#pragma once

#include "support/sandbox.h"

namespace attest {

/// Runs tests/kernels/moody.py, as the lane `k`, on nine cases in c.yaml.
class MoodyKernel : public Sandbox {
 protected:
  static constexpr const char* backend = " --backend 'k=exec:python3 moody.py' ";

  void SetUp() override {
    Sandbox::SetUp();
    write_seeded_cases(9);
  }

  std::string run(int status, const std::string& mood, const std::string& flags = "c.yaml") const {
    return expect_status(status, "MOOD=" + mood + " attest run --jobs 1" + backend + flags);
  }
};

}  // namespace attest
