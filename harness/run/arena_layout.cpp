#include "run/arena_layout.h"

#include "base/format.h"
#include "system/bytes.h"

namespace attest {
namespace {

constexpr std::byte guard_byte = traits_of(DType::f32).nan_byte;
// A multiple of every system's page size.
constexpr int64_t guard_page_bytes = 1 << 16;
// What allocators give, and kernels may rely on.
constexpr int64_t alignment = 64;

int64_t rounded_up(int64_t bytes, int64_t unit) { return (bytes + unit - 1) / unit * unit; }

int64_t end_of_elements(const Tensor& tensor) {
  int64_t last = tensor.offset;
  for (size_t i = 0; i < 4; ++i) last += std::max<int64_t>(tensor.shape[i] - 1, 0) * tensor.strides[i];
  return (last + 1) * size_of(tensor.dtype);
}

}  // namespace

ArenaLayout::ArenaLayout(const Request& request, Call& call) : request_(request) {
  for (const auto& [name, operand] : request.inputs) call.inputs[name] = place(name, operand, call);
  call.input_bytes = end_;
  for (const auto& [name, operand] : request.outputs) call.outputs[name] = place(name, operand, call);
  call.arena_bytes = end_;
}

TensorRef ArenaLayout::place(const std::string& name, const Operand& operand, Call& call) {
  const auto [entry, is_new] = ranges_.try_emplace(operand.tensor.storage.get());
  Range& range = entry->second;
  if (is_new) range = next_range(name, operand, call);
  if (range.name != name) range.name += " or " + name;
  TensorRef ref = operand.view();
  ref.storage_start = range.start - operand.hole_bytes();
  ref.storage_bytes = operand.hole_bytes() + range.bytes;
  return ref;
}

ArenaLayout::Range ArenaLayout::next_range(const std::string& name, const Operand& operand, Call& call) {
  const auto add_guard_pages = [&] {
    const int64_t first = rounded_up(end_, guard_page_bytes);
    end_ = first + guard_page_bytes;
    call.guard_pages.push_back({first, end_});
  };
  const Storage* storage = operand.tensor.storage.get();
  const int64_t hole = operand.hole_bytes();
  if (request_.guard_pages == GuardPages::before) add_guard_pages();
  Range range{
      .name = name, .band_start = end_, .hole_start = std::max(end_, guard_bytes), .bytes = std::ssize(*storage)};
  if (request_.guard_pages == GuardPages::after) {
    range.bytes = rounded_up(bytes_in_use(storage), alignment);
    range.hole_start = rounded_up(end_ + guard_bytes + hole + range.bytes, guard_page_bytes) - hole - range.bytes;
  }
  range.start = range.hole_start + hole;
  if (hole > 0) call.holes.push_back({range.hole_start, range.start});
  end_ = range.start + range.bytes;
  if (request_.guard_pages == GuardPages::after) add_guard_pages();
  return range;
}

int64_t ArenaLayout::bytes_in_use(const Storage* storage) const {
  int64_t bytes = 0;
  for (const auto* operands : {&request_.inputs, &request_.outputs}) {
    for (const auto& [name, operand] : *operands) {
      if (operand.tensor.storage.get() == storage) bytes = std::max(bytes, end_of_elements(operand.tensor));
    }
  }
  return bytes;
}

void ArenaLayout::copy_into(std::byte* arena) const {
  for (const auto& [storage, range] : ranges_) {
    std::fill(arena + range.band_start, arena + range.hole_start, guard_byte);
    copy_bytes(arena + range.start, storage->data(), range.bytes);
  }
}

std::string ArenaLayout::stray_write(const std::byte* arena) const {
  const auto is_intact = [](std::byte each) { return each == guard_byte; };
  for (const auto& [storage, range] : ranges_) {
    if (std::all_of(arena + range.band_start, arena + range.hole_start, is_intact)) continue;
    return "the kernel wrote before the start of " + (range.band_start == 0 ? "its inputs" : range.name);
  }
  for (const auto& [storage, range] : ranges_) {
    const std::byte* own = storage->data();
    if (are_equal_bytes(own, arena + range.start, range.bytes)) continue;
    const int64_t at = std::mismatch(own, own + range.bytes, arena + range.start).first - own;
    if (request_.outputs.contains(range.name))
      return formatted("the kernel wrote outside the elements of {}, at byte {} of its storage", range.name, at);
    return formatted("the kernel changed the input {}, or the memory around it, at byte {} of its storage", range.name,
                     at);
  }
  return "";
}

}  // namespace attest
