#include "sdk/worker.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <cstdio>
#include <filesystem>
#include <memory>

#include "protocol/arena.h"
#include "protocol/channel.h"

namespace attest {
namespace {

HostTensor in_arena(const TensorRef& tensor, std::byte* arena) {
  return {tensor, arena + tensor.storage_start + tensor.offset * size_of(tensor.dtype)};
}

void protect_guard_pages(const Task& task, int access) {
  for (const Shape& range : task.call.guard_pages)
    checked(mprotect(task.arena + range[0], range[1] - range[0], access), "mprotect");
}

Reply answer(const Call& call, Arena& arena, Channel& channel, const std::function<void(Task&)>& kernel) {
  Task task{call, arena.map(call.arena_bytes), {}, [&](Reply::Status notice) { channel.send(encode(Reply{notice})); }};
  protect_guard_pages(task, PROT_NONE);
  try {
    kernel(task);
  } catch (const std::exception& error) {
    task.reply.status = dynamic_cast<const Refusal*>(&error) != nullptr ? Reply::Status::refused : Reply::Status::error;
    task.reply.message = error.what();
  } catch (...) {
    task.reply.status = Reply::Status::error;
    task.reply.message = "the kernel threw something that is no std::exception";
  }
  protect_guard_pages(task, PROT_READ | PROT_WRITE);
  return task.reply;
}

// This program, and the libraries that it has loaded.
void list_loaded_code(std::vector<std::string>& files) {
  const auto add = [](dl_phdr_info* object, size_t, void* list) {
    const std::string name = object->dlpi_name;
    std::error_code ignored;
    const std::filesystem::path file = std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name, ignored);
    if (!file.empty()) static_cast<std::vector<std::string>*>(list)->push_back(file);
    return 0;
  };
  dl_iterate_phdr(add, &files);
}

}  // namespace

HostTensor Task::input(const std::string& name) const { return in_arena(call.inputs.at(name), arena); }

HostTensor Task::output(const std::string& name) {
  const TensorRef& tensor = call.outputs.at(name);
  reply.outputs[name] = {name_of(tensor.dtype), tensor.shape};
  return in_arena(tensor, arena);
}

void Task::deliver(const std::string& name, const HostTensor& result) {
  const HostTensor home = output(name);
  reply.outputs[name].shape = result.shape;
  if (result.shape == home.shape) copy_elements(result, home);
}

void Task::compile(const std::function<void()>& work) const {
  notify(Reply::Status::compiling);
  const std::shared_ptr<void> ending(nullptr, [&](void*) { notify(Reply::Status::compiled); });
  work();
}

int serve(Hello hello, const std::function<void(Task&)>& kernel, const NumericsFlags& numerics) {
  const FlagGuard guard(numerics, hello);
  list_loaded_code(hello.code);
  Channel channel{Descriptor(channel_descriptor)};
  Arena arena{Descriptor(arena_descriptor)};
  for (const int descriptor : {channel_descriptor, arena_descriptor}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  if (!channel.send(encode(hello))) {
    std::fputs("This program is a worker: run it through `attest run --backend`.\n", stderr);
    return 2;
  }
  while (hello.absent.empty() && channel.receive_more()) {
    while (const auto line = channel.take_line()) {
      Reply reply = answer(decode_call(*line), arena, channel, kernel);
      reply.left_changed = guard.restore();
      std::fflush(nullptr);
      channel.send(encode(reply));
    }
  }
  return 0;
}

std::optional<int> gpu_index() {
  const char* device = std::getenv("ATTEST_DEVICE");
  if (device == nullptr || !std::string_view(device).starts_with("cuda")) return std::nullopt;
  return device[4] == ':' ? std::stoi(device + 5) : 0;
}

Facts cpu_facts() {
  utsname system{};
  uname(&system);
  return {"cpu", system.machine};
}

}  // namespace attest
