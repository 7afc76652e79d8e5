#pragma once

#include <c10/core/Device.h>
#include <c10/util/Exception.h>

#include "protocol/enum_names.h"

// Forcing one of LibTorch's kernels, and seeing which one ran.
namespace attest {

/// The first four have the numbers that at::_fused_sdp_choice gives them.
enum class Kernel { math, flash, efficient, cudnn, automatic };
constexpr auto enum_names(Kernel) { return name_list("math", "flash", "efficient", "cudnn", "auto"); }

/// Math is turned off with the rest; otherwise a refusal would silently become a pass of the math kernel.
void allow_only(Kernel kernel);

/// Leaves only that kernel allowed.
bool takes_an_ordinary_call(Kernel kernel, c10::Device device);

/// While it lives, notes which attention operator the dispatcher really calls.
class KernelObserver {
 public:
  KernelObserver();
  KernelObserver(const KernelObserver&) = delete;
  KernelObserver& operator=(const KernelObserver&) = delete;
  ~KernelObserver();

  std::optional<Kernel> kernel() const;

 private:
  uint64_t callback_;
};

/// While it lives, collects warnings: LibTorch gives its reasons for declining a kernel in no other way.
class RefusalReasons : c10::WarningHandler {
 public:
  /// What was said about this kernel.
  std::string of(Kernel kernel) const;

 private:
  void process(const c10::Warning& warning) override { warnings_.push_back(warning.msg()); }

  std::vector<std::string> warnings_;
  c10::WarningUtils::WarningHandlerGuard guard_{this};
  c10::WarningUtils::WarnAlways always_{true};
};

}  // namespace attest
