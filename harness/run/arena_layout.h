#pragma once

#include "call/request.h"

namespace attest {

/// Gives each distinct storage of a request a range of the arena. Each ends in a guard band, and one more comes first.
/// Guard pages take the place of the bands on their side.
class ArenaLayout {
 public:
  /// Fills in the call's tensors and ranges.
  ArenaLayout(const Request& request, Call& call);

  void copy_into(std::byte* arena) const;
  /// Once the outputs are collected, any byte in which the arena differs was written where it must not be.
  std::string stray_write(const std::byte* arena) const;

 private:
  struct Range {
    std::string name;
    int64_t band_start = 0;  ///< Of the guard bytes in front of it and its hole.
    int64_t hole_start = 0;
    int64_t start = 0;
    int64_t bytes = 0;
  };

  TensorRef place(const std::string& name, const Operand& operand, Call& call);
  Range next_range(const std::string& name, const Operand& operand, Call& call);
  int64_t bytes_in_use(const Storage* storage) const;

  const Request& request_;
  std::map<const Storage*, Range> ranges_;
  int64_t end_ = 0;
};

}  // namespace attest
