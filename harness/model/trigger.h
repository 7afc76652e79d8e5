#pragma once

#include <span>

#include "model/case.h"

namespace attest {

/// A kind of thing that kernels get wrong. A case may be of several kinds.
struct TriggerKind {
  const char* name;
  bool (*holds)(const Case&);
  bool needs_no_values = false;  ///< Then a pass tests it although nothing was compared.
};

std::span<const TriggerKind> trigger_kinds();

}  // namespace attest
