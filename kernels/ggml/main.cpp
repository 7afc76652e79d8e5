// The ggml-cpu backend.
#include <ggml-cpu.h>

#include "attention.h"

namespace attest {
namespace {

// How ggml splits the keys depends on it, so it does not follow the machine.
constexpr int default_threads = 2;

ggml_status compute_on_cpu(ggml_cgraph* graph, int threads) {
  ggml_cplan plan = ggml_graph_plan(graph, threads, nullptr);
  std::vector<uint8_t> workspace(plan.work_size);
  plan.work_data = workspace.data();
  return ggml_graph_compute(graph, &plan);
}

}  // namespace
}  // namespace attest

int main() {
  using namespace attest;
  ggml_cpu_init();
  Hello hello = ggml_hello(cpu_facts());
  // With few queries, the running output has a float16 V's type. Beside quantised keys, q becomes q8_0.
  hello.precision = {"f16_accumulator", "requantised_q"};
  hello.facts.device = ggml_cpu_has_avx512() != 0 ? "AVX512" : ggml_cpu_has_avx2() != 0 ? "AVX2" : "";
  int threads = default_threads;
  const NumericsFlag thread_count{[&] { return std::to_string(threads); },
                                  [&](const std::string& text) {
                                    threads =
                                        std::clamp<long>(std::strtol(text.c_str(), nullptr, 10), 1, GGML_MAX_N_THREADS);
                                  }};
  const auto engine = [&](ggml_context*, ggml_cgraph* graph) { return compute_on_cpu(graph, threads); };
  return serve(hello, [&](Task& task) { run_attention(task, engine); }, {{"threads", thread_count}});
}
