#include "run/exchange.h"

#include <cstring>

#include "base/format.h"
#include "call/binding.h"
#include "call/presentation.h"
#include "run/arena_layout.h"

namespace attest {
namespace {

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

std::optional<Judgement> fault_in(const Request& request, const ArenaLayout& placement, const std::byte* arena,
                                  const Call& call, const Reply& reply) {
  if (const std::string stray = request.is_under_test ? placement.stray_write(arena) : ""; !stray.empty())
    return Judgement{Outcome::corruption, stray};
  const Judgement wrong{Outcome::mismatch, wrong_output(call, reply)};
  if (wrong.message.empty()) return std::nullopt;
  const std::optional<MixUp> mix_up = find_mixed_shapes(call, reply);
  return mix_up ? mix_up->explain(wrong) : wrong;
}

}  // namespace

void Exchange::record(const Request& request, Answer& answer) {
  Trace latest = std::move(answer.trace);
  Strings route = std::move(trace_.route);
  for (const std::string& step : request.route) add_unique(route, step);
  for (const std::string& step : latest.route) add_unique(route, step);
  latest.route = std::move(route);
  trace_.left_changed.merge(latest.left_changed);
  latest.left_changed = std::move(trace_.left_changed);
  latest.seconds += trace_.seconds;
  if (trace_.fell_back) latest.fell_back = true;
  if (latest.kernel.empty()) latest.kernel = trace_.kernel;
  trace_ = std::move(latest);
}

Presented Exchange::present(const Problem& problem) {
  const Presentation& presentation = presentation_of(problem.c, features());
  Presented done;
  for (size_t step = 0; step < presentation.steps(problem.c) && !done.fault; ++step) {
    done.last_call = presentation.encode(problem, step, features());
    done.last_call.guard_pages = problem.c.guard_pages;
    done.fault = invoke(done.last_call);
    if (!done.fault) done.fault = presentation.decode(problem, step, done.last_call, done.outputs);
  }
  return done;
}

std::optional<Judgement> Exchange::invoke(const Request& request) {
  Call call{case_id_, request.op, request.attributes};
  const ArenaLayout placement(request, call);
  std::byte* arena = worker_.arena().map(call.arena_bytes);
  for (const Shape& hole : call.holes) worker_.arena().clear(hole[0], hole[1]);
  placement.copy_into(arena);

  Answer answer = worker_.call(call);
  record(request, answer);
  std::optional<Judgement> fault = std::move(answer.ending);
  if (fault && request.guard_pages != GuardPages::none) {
    const std::string setting =
        formatted(", with unreadable memory right {} each tensor", name_of(request.guard_pages));
    if (trace_.signal == "SIGSEGV" || contains(fault->message, "illegal memory access"))
      fault->message.insert(first_line(fault->message).size(), setting);
  }
  if (answer.reply) {
    for (const auto& [name, operand] : request.outputs)
      collect(operand.tensor, arena + call.outputs[name].storage_start);
    fault = fault_in(request, placement, arena, call, *answer.reply);
  }
  worker_.trim_arena();
  return fault;
}

}  // namespace attest
