#include "run/invoke.h"

#include "run/binding.h"
#include "text/format.h"

namespace attest {
namespace {

/// Gives each distinct storage a range of the arena. Each ends in a guard band, and one more comes first.
struct ArenaLayout {
  struct Range {
    std::string name;
    int64_t start = 0;
  };

  std::map<Storage*, Range> ranges;
  int64_t end = guard_bytes;

  TensorRef place(const std::string& name, const Operand& operand) {
    const Tensor& tensor = operand.tensor;
    const auto [entry, fresh] = ranges.emplace(tensor.storage.get(), Range{name, end});
    if (fresh)
      end += std::ssize(*tensor.storage);
    else if (entry->second.name != name)
      entry->second.name += " or " + name;
    TensorRef ref = operand.view();
    ref.storage_start = entry->second.start;
    return ref;
  }
};

std::string describe(const std::string& dtype, const Shape& shape) {
  Strings sizes;
  for (const int64_t size : shape) sizes.push_back(std::to_string(size));
  return formatted("{}[{}]", dtype, joined(sizes, ","));
}

std::string wrong_output(const Call& call, const Reply& reply) {
  for (const auto& [name, wanted] : call.outputs) {
    const auto produced = reply.outputs.find(name);
    const std::string expected = describe(name_of(wanted.dtype), wanted.shape);
    const std::string got =
        produced == reply.outputs.end() ? "nothing" : describe(produced->second.dtype, produced->second.shape);
    if (got != expected) return formatted("{}: wrong shape or type: expected {}, got {}", name, expected, got);
  }
  return "";
}

// Copies an output's elements, and nothing between them, from the arena's copy of its storage.
void collect(const Tensor& tensor, const std::byte* copy) {
  const int64_t size = size_of(tensor.dtype), run = tensor.strides[3] == 1 ? tensor.shape[3] : 1;
  if (tensor.strides == strides_of(tensor.shape)) {
    std::memcpy(tensor.address({}), copy + tensor.offset * size, element_count(tensor.shape) * size);
    return;
  }
  for_each_row(tensor.shape, [&](int64_t b, int64_t h, int64_t s) {
    for (int64_t d = 0; d < tensor.shape[3]; d += run) {
      std::byte* at = tensor.address({b, h, s, d});
      std::memcpy(at, copy + (at - tensor.storage->data()), run * size);
    }
  });
}

// Once the outputs are collected, any byte in which the arena differs was written where it must not be.
std::string stray_write(const ArenaLayout& placement, const Request& request, const std::byte* arena) {
  if (std::count(arena, arena + guard_bytes, poison) != guard_bytes)
    return "the kernel wrote before the start of its inputs";
  for (const auto& [storage, range] : placement.ranges) {
    if (std::memcmp(storage->data(), arena + range.start, storage->size()) == 0) continue;
    const int64_t at = std::mismatch(storage->begin(), storage->end(), arena + range.start).first - storage->begin();
    if (request.outputs.contains(range.name))
      return formatted("the kernel wrote outside the elements of {}, at byte {} of its storage", range.name, at);
    return formatted("the kernel changed the input {}, or the memory around it, at byte {} of its storage", range.name,
                     at);
  }
  return "";
}

}  // namespace

bool invoke(Worker& worker, const Request& request, Result& result) {
  Call call{result.case_id, request.op, request.attributes};
  ArenaLayout placement;
  for (const auto& [name, operand] : request.inputs) call.inputs[name] = placement.place(name, operand);
  call.input_bytes = placement.end;
  for (const auto& [name, operand] : request.outputs) call.outputs[name] = placement.place(name, operand);
  call.arena_bytes = placement.end;
  for (const std::string& step : request.route) {
    add_unique(result.route, step);
  }

  std::byte* arena = worker.arena().map(call.arena_bytes);
  std::fill_n(arena, guard_bytes, poison);
  for (const auto& [storage, range] : placement.ranges)
    std::memcpy(arena + range.start, storage->data(), storage->size());
  const std::optional<Reply> reply = worker.call(call, result);
  if (reply) {
    for (const auto& [name, operand] : request.outputs)
      collect(operand.tensor, arena + call.outputs[name].storage_start);
    const std::string stray = request.is_under_test ? stray_write(placement, request, arena) : "";
    result.message = stray.empty() ? wrong_output(call, *reply) : stray;
    if (!result.message.empty()) result.outcome = stray.empty() ? Outcome::mismatch : Outcome::corruption;
    if (!result.message.empty() && stray.empty()) diagnose_shapes(call, *reply, result);
  }
  worker.trim_arena();
  return reply && result.message.empty();
}

}  // namespace attest
