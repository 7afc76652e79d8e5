#pragma once

#include "base/strings.h"

namespace attest {

/// Picks out of a stream the lines of compute-sanitizer ("========= text") and Valgrind ("==123== text").
class ToolLines {
 public:
  void add(std::string_view bytes);
  /// Their texts, since the last call. After the first thousands, only summaries are kept.
  Strings take();

 private:
  void end_line();

  std::string partial_;
  Strings lines_;
};

}  // namespace attest
