#include "sdk/worker.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include <cstdio>

#include "protocol/arena.h"
#include "protocol/channel.h"

namespace attest {
namespace {

HostTensor in_arena(const TensorRef& tensor, std::byte* arena) {
  return {tensor, arena + tensor.storage_start + tensor.offset * size_of(tensor.dtype)};
}

Reply answer(const Call& call, Arena& arena, const std::function<void(Task&)>& kernel) {
  Task task{call, arena.map(call.arena_bytes)};
  try {
    kernel(task);
  } catch (const std::exception& error) {
    task.reply.status = dynamic_cast<const Refusal*>(&error) != nullptr ? Reply::Status::refused : Reply::Status::error;
    task.reply.message = error.what();
  }
  return task.reply;
}

}  // namespace

std::byte* HostTensor::address(std::initializer_list<int64_t> index) const {
  int64_t element = 0;
  for (size_t i = 0; i < index.size(); ++i) element += index.begin()[i] * strides[i];
  return data + element * size_of(dtype);
}

HostTensor Task::input(const std::string& name) const { return in_arena(call.inputs.at(name), arena); }

HostTensor Task::output(const std::string& name) {
  const TensorRef& tensor = call.outputs.at(name);
  reply.outputs[name] = {name_of(tensor.dtype), tensor.shape};
  return in_arena(tensor, arena);
}

int serve(Hello hello, const std::function<void(Task&)>& kernel, const NumericsFlags& numerics) {
  const FlagGuard guard(numerics, hello);
  Channel channel{Descriptor(channel_descriptor)};
  Arena arena{Descriptor(arena_descriptor)};
  for (const int descriptor : {channel_descriptor, arena_descriptor}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  if (!channel.send(encode(hello))) {
    std::fputs("This program is a worker: run it through `attest run --backend`.\n", stderr);
    return 2;
  }
  while (hello.absent.empty() && channel.receive_more()) {
    while (const auto line = channel.take_line()) {
      Reply reply = answer(decode_call(*line), arena, kernel);
      reply.left_changed = guard.restore();
      std::fflush(nullptr);
      channel.send(encode(reply));
    }
  }
  return 0;
}

Facts cpu_facts() {
  utsname system{};
  uname(&system);
  return {"cpu", system.machine};
}

}  // namespace attest
