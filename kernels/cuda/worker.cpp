// The host side of the cuda and hip backends: it turns a call into launches of attention.cu's kernels.
#include "runtime.h"
#include "sdk/attention.h"

namespace tiled {
namespace {

using attest::DType;

// HIP counts a grid in threads, of which there must be fewer than 2^32.
constexpr Index max_blocks = 1 << 20;

Type type_of(DType dtype) {
  if (dtype == DType::f32) return Type::f32;
  if (dtype == DType::f16) return Type::f16;
  if (dtype == DType::bf16) return Type::bf16;
  if (dtype == DType::boolean) return Type::boolean;
  throw attest::Refusal("the kernel has no " + name_of(dtype));
}

Arguments arguments_for(attest::Task& task, const attest::Attention& a, std::byte* device_arena) {
  const auto view = [&](const std::optional<attest::HostTensor>& tensor) {
    if (!tensor) return View{};
    const attest::Shape& s = tensor->strides;
    return View{device_arena + (tensor->data - task.arena), type_of(tensor->dtype), {s[0], s[1], s[2], s[3]}};
  };
  const auto gradient = [&](const char* name) { return task.has(name) ? view(task.output(name)) : View{}; };
  return {.q = view(a.q),
          .k = view(a.k),
          .v = view(a.v),
          .mask = view(a.mask),
          .out = view(a.out),
          .new_k = view(a.new_k),
          .new_v = view(a.new_v),
          .grad_out = task.has("grad_out") ? view(task.input("grad_out")) : View{},
          .dq = gradient("dq"),
          .dk = gradient("dk"),
          .dv = gradient("dv"),
          .batch = a.batch,
          .q_heads = a.q_heads,
          .kv_heads = a.kv_heads,
          .q_len = a.q_len,
          .kv_len = a.kv_len,
          .head_dim = a.head_dim,
          .v_head_dim = a.v_head_dim,
          .diagonal = a.diagonal,
          .scale = static_cast<float>(a.scale)};
}

void launch_all(const Arguments& p) {
  const auto over = [&](Kernel kernel, Index heads, Index length) {
    const Index jobs = p.batch * heads * ((length + tile - 1) / tile);
    if (jobs > 0) launch(kernel, std::min(jobs, max_blocks), p);
  };
  if (p.new_k.data != nullptr) over(Kernel::append_tokens, p.kv_heads, p.q_len);
  over(Kernel::attend, p.q_heads, p.q_len);
  if (p.grad_out.data == nullptr) return;
  over(Kernel::differentiate_queries, p.q_heads, p.q_len);
  over(Kernel::differentiate_keys, p.kv_heads, p.kv_len);
}

void run(attest::Task& task) {
  const attest::Attention a = attest::read_attention(task);
  if (std::max(a.head_dim, a.v_head_dim) > max_head_dim)
    throw attest::Refusal("head sizes above " + std::to_string(max_head_dim) + " are not supported");
  if (task.has("dmask")) throw attest::Refusal("the kernel gives the mask no gradient");
  task.reply.kernel = "tiled";
  try {
    // The whole arena travels, so that the harness sees a write between the tensors.
    const size_t bytes = task.call.arena_bytes;
    const DeviceMemory arena = allocate(bytes),
                       statistics = allocate(3 * sizeof(float) * (a.batch * a.q_heads * a.q_len + 1));
    Arguments arguments = arguments_for(task, a, arena.get());
    arguments.statistics = {statistics.get(), Type::f32, {3 * a.q_heads * a.q_len, 3 * a.q_len, 3, 1}};
    copy_to_device(arena.get(), task.arena, bytes);
    launch_all(arguments);
    copy_to_host(task.arena, arena.get(), bytes);
  } catch (const attest::Refusal&) {
    throw;
  } catch (const std::runtime_error&) {
    task.reply.fatal = true;  // A fault on the device leaves its context unusable.
    throw;
  }
}

}  // namespace

int serve_attention() {
  attest::Hello hello{.features = {"backward", "bottom_right", "causal_with_mask", "kv_cache"}};
  try {
    hello.facts = open_device(attest::gpu_index().value_or(0));
    hello.gpus = device_count();
  } catch (const std::runtime_error& error) {
    hello.absent = std::string("no usable GPU: ") + error.what();
  }
  return attest::serve(hello, run);
}

}  // namespace tiled
