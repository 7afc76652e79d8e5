// A simulated GPU, on which CI runs the kernels of the cuda and hip backends. Each thread of a block is a coroutine
// that runs alone from one barrier to the next, so code that counts on a wavefront's lockstep goes wrong here.
#include "runtime.h"

#include <ucontext.h>

namespace {

constexpr unsigned block_size = tiled::tile * tiled::tile;

struct Coordinate {
  unsigned x = 0;
};

struct Thread {
  ucontext_t context{};
  std::vector<char> stack = std::vector<char>(1 << 16);
  bool is_done = false;
};

Coordinate threadIdx, blockIdx, gridDim;
std::array<Thread, block_size> threads;
ucontext_t scheduler;
std::function<void()> kernel_body;

void wait_at_barrier() { swapcontext(&threads[threadIdx.x].context, &scheduler); }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __global__
#define __device__
#define __shared__ static
#define __syncthreads wait_at_barrier
#define __uint_as_float std::bit_cast<float, unsigned>
#define __float_as_uint std::bit_cast<unsigned, float>
#define __ushort_as_half
#define __half_as_ushort
#define __half2float(bits) static_cast<float>(attest::detail::from_f16(bits))
#define __float2half_rn attest::detail::to_f16
// NOLINTEND(bugprone-reserved-identifier)
#include "attention.cu"

namespace tiled {
namespace {

void run_block(bool backwards) {
  for (Thread& thread : threads) {
    getcontext(&thread.context);
    thread.context.uc_stack = {.ss_sp = thread.stack.data(), .ss_size = thread.stack.size()};
    thread.context.uc_link = &scheduler;
    thread.is_done = false;
    makecontext(&thread.context, [] { kernel_body(), threads[threadIdx.x].is_done = true; }, 0);
  }
  while (!threads[0].is_done) {
    for (unsigned i = 0; i < block_size; ++i) {
      threadIdx.x = backwards ? block_size - 1 - i : i;
      swapcontext(&scheduler, &threads[threadIdx.x].context);
    }
    if (std::ranges::count(threads, threads[0].is_done, &Thread::is_done) != block_size)
      throw std::runtime_error("only some threads reached a barrier");
  }
}

}  // namespace

attest::Facts open_device(int) { return {"other", "simulated"}; }
int device_count() { return 1; }

DeviceMemory allocate(size_t bytes) {
  return {static_cast<std::byte*>(std::malloc(bytes)), [](std::byte* held) { std::free(held); }};
}

void copy_to_device(std::byte* device, const std::byte* host, size_t bytes) { std::memcpy(device, host, bytes); }
void copy_to_host(std::byte* host, const std::byte* device, size_t bytes) { std::memcpy(host, device, bytes); }

void launch(Kernel kernel, unsigned blocks, Arguments arguments) {
  constexpr std::array kernels = {append_tokens, attend, differentiate_queries, differentiate_keys};
  kernel_body = [&] { kernels[static_cast<size_t>(kernel)](arguments); };
  // Few blocks, so that they stride; the threads of every other one run in reverse order.
  gridDim.x = std::min(blocks, 4U);
  for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) run_block(blockIdx.x % 2 == 1);
}

}  // namespace tiled

int main() { return tiled::serve_attention(); }
