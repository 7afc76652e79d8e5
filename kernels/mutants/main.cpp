// The kernels of `attest selftest`: attest-mutants NAME serves one, and --list sends the catalog over the channel.
#include <cstdio>

#include "catalog.h"
#include "head.h"
#include "protocol/channel.h"
#include "protocol/json_fields.h"
#include "serving.h"

namespace attest::mutants {
namespace {

void write_rows(const std::optional<View>& view, int64_t b, int64_t h, const float* values, int64_t rows) {
  for (int64_t s = 0; view && s < rows; ++s) {
    for (int64_t d = 0; d < view->shape[3]; ++d) view->set(b, h, s, d, *values++);
  }
}

void run(const Entry& entry, Task& task) {
  const Design& design = entry.design;
  Operands x = bind(task);
  validate(x, design.fault);
  if (!entry.in_reach(x)) throw Refusal("the fault cannot show in this case");
  prepare(x, design.fault);
  const auto mask_shape = x.dmask ? x.dmask->shape : std::array<int64_t, 4>{};
  Floats dmask(mask_shape[0] * mask_shape[1] * mask_shape[2] * mask_shape[3]);
  for (int64_t unit = 0; unit < x.batch * x.kv_heads; ++unit) {
    const Keys keys(x, design, unit / x.kv_heads, unit % x.kv_heads);
    const int64_t group = x.heads / x.kv_heads, rows = x.grad_out ? keys.count : 0;
    const int64_t queries = x.q_lens ? static_cast<int64_t>(x.q_lens->at(0, 0, 0, keys.batch)) : x.queries;
    KeyGradients sums{{rows, keys.k.width}, {rows, keys.v.width}};
    for (int64_t member = 0; member < group; ++member) {
      const int64_t index =
          design.fault == Fault::groups_interleaved ? member * x.kv_heads + keys.head : keys.head * group + member;
      const Head head{x, design, keys, index, queries};
      const Floats lse = forward(head);
      if (x.grad_out) backward(head, lse, sums, dmask);
    }
    write_rows(x.dk, keys.batch, keys.head, sums.dk.values.data(), rows);
    write_rows(x.dv, keys.batch, keys.head, sums.dv.values.data(), rows);
  }
  for (int64_t unit = 0; unit < mask_shape[0] * mask_shape[1]; ++unit) {
    write_rows(x.dmask, unit / mask_shape[1], unit % mask_shape[1], dmask.data() + unit * mask_shape[2] * mask_shape[3],
               mask_shape[2]);
  }
}

Hello hello_of(const Entry& entry) {
  const Design& design = entry.design;
  Hello hello{.facts = cpu_facts(),
              .features = {"bottom_right", "causal_with_mask", "window", "backward", "dropout", "softcap", "alibi",
                           "sinks", "varlen", "paged", "holes", "lse", "any_rank", "kv_cache", "guard_pages"}};
  // Serving steps have kernels of their own. Other suites' rules are measured against these three.
  if (entry.name != "tiled" && entry.name != "math" && entry.name != "naive") hello.supports = "seqs == ''";
  if (design.prescales_q) hello.precision.emplace_back("prescaled_q");
  if (design.stores_scores) hello.precision.emplace_back("stored_scores");
  if (design.stores_accumulators) hello.precision.emplace_back("stored_accumulators");
  if (design.tf32) hello.precision.emplace_back("tf32");
  return hello;
}

}  // namespace
}  // namespace attest::mutants

int main(int argc, char** argv) {
  using namespace attest;
  const std::string wanted = argc == 2 ? argv[1] : "";
  Json list = Json::array();
  for (const mutants::Entry& entry : mutants::catalog()) {
    if (entry.name == wanted) return serve(mutants::hello_of(entry), [&](Task& task) { mutants::run(entry, task); });
    list.push_back({{"name", entry.name},
                    {"description", entry.description},
                    {"sound", entry.design.fault == mutants::Fault::none},
                    {"unmutated", "tiled"}});
  }
  for (const mutants::ServingEntry& entry : mutants::serving_catalog()) {
    if (entry.name == wanted)
      return serve(mutants::serving_hello(entry.design), [&](Task& task) { mutants::serve_step(entry.design, task); });
    list.push_back({{"name", entry.name},
                    {"description", entry.description},
                    {"sound", entry.design.slip == mutants::Slip::sound},
                    {"unmutated", entry.design.takes_codes ? "quantised_folded" : "serving_tiled"}});
  }
  if (wanted == "--list" && Channel(Descriptor(channel_descriptor)).send(dump(list))) return 0;
  std::fputs("Run this through `attest selftest`, or `attest run --backend 'exec:attest-mutants NAME'`.\n", stderr);
  return 2;
}
