#include "run/invoke.h"

#include "text/format.h"

namespace attest {
namespace {

constexpr int64_t resident_arena_bytes = 16 << 20;

/// Gives each distinct storage a range of the arena.
struct Placement {
  std::map<Storage*, int64_t> starts;
  int64_t end = 0;

  TensorRef place(const Tensor& tensor) {
    const auto bytes = static_cast<int64_t>(tensor.storage->size());
    const auto [entry, fresh] = starts.emplace(tensor.storage.get(), end);
    if (fresh) end += bytes;
    return {tensor.dtype,
            {tensor.shape.begin(), tensor.shape.end()},
            {tensor.strides.begin(), tensor.strides.end()},
            tensor.offset,
            entry->second,
            bytes};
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

}  // namespace

bool invoke(Worker& worker, const Request& request, Result& result) {
  Call call{result.case_id, request.op, request.attributes};
  Placement placement;
  for (const auto& [name, tensor] : request.inputs) call.inputs[name] = placement.place(tensor);
  call.input_bytes = placement.end;
  for (const auto& [name, tensor] : request.outputs) call.outputs[name] = placement.place(tensor);
  call.arena_bytes = placement.end;

  std::byte* arena = worker.arena().map(call.arena_bytes);
  for (const auto& [storage, start] : placement.starts) std::ranges::copy(*storage, arena + start);
  const std::optional<Reply> reply = worker.call(call, result);
  for (const auto& [name, tensor] : request.outputs) {
    std::copy_n(arena + call.outputs[name].storage_start, tensor.storage->size(), tensor.storage->begin());
  }
  worker.arena().release_beyond(resident_arena_bytes);
  if (!reply) return false;

  result.message = wrong_output(call, *reply);
  if (!result.message.empty()) result.outcome = Outcome::mismatch;
  return result.message.empty();
}

}  // namespace attest
