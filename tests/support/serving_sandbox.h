#pragma once

#include "base/format.h"
#include "support/sandbox.h"

namespace attest {

/// Flags and ids for the kernels of tests/kernels/serving.py, and for those of the selftest.
class ServingSandbox : public Sandbox {
 protected:
  static std::string lane(const std::string& function) { return " --backend k=python:serving.py:" + function + " "; }
  static std::string design(const std::string& name) {
    const std::string program = shell_quoted(build_path("libexec/attest/attest-mutants").string());
    return " --backend " + shell_quoted(formatted("k=exec:{} {}", program, name)) + " ";
  }
  static std::string step(const std::string& rest) {
    return " sdpa:causal=bottom_right,dtype=bf16,head_dim=128,page_size=16," + rest + " ";
  }
  size_t compared(const std::string& kind) const { return report().lanes[0].triggers.at(kind); }
};

}  // namespace attest
