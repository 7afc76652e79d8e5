#pragma once

#include <memory>
#include <variant>

#include "sdk/worker.h"

namespace attest {

/// One node of opset 23's Attention.
struct AttentionNode {
  /// Q, K, V, attn_mask, past_key and past_value, all dense.
  std::array<std::optional<HostTensor>, 6> inputs;
  std::map<std::string, std::variant<int64_t, float>> attributes;
};

/// Runs one-node models on the CPU provider.
class Runtime {
 public:
  Runtime();
  ~Runtime();

  static std::string version();
  /// `use` gets Y, and with a past also present_key and present_value. Throws Refusal if no kernel takes the types.
  /// `reply` gets what ran.
  void run(const AttentionNode& node, Reply& reply,
           const std::function<void(const std::vector<HostTensor>&)>& use) const;

 private:
  struct Environment;
  std::unique_ptr<Environment> environment_;
};

}  // namespace attest
