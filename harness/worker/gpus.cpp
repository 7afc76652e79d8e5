#include "worker/gpus.h"

#include "base/format.h"
#include "lanes/code_digest.h"
#include "lanes/code_files.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr const char* device_variable = "ATTEST_DEVICE";
constexpr int max_gpus = 256;

Placement place(const LaneSpec& spec, const WorkerOptions& options, std::optional<int> gpu) {
  Placement placement{.spec = std::make_unique<LaneSpec>(spec), .gpu = gpu};
  if (gpu) placement.spec->environment[device_variable] = formatted("cuda:{}", *gpu);
  placement.worker = std::make_unique<Worker>(*placement.spec, options);
  return placement;
}

// A lane has one set of facts, and rules are judged by them.
std::string why_unlike(const Lane& lane, const Hello& hello) {
  if (!hello.absent.empty()) return first_line(hello.absent);
  if (hello.facts.arch != lane.facts.arch) return formatted("it is {}, not {}", hello.facts.arch, lane.facts.arch);
  return hello.facts.caps == lane.facts.caps ? "" : "its capabilities are not those of GPU 0";
}

}  // namespace

std::vector<Placement> place_on_gpus(LaneSpec& spec, const WorkerOptions& options, size_t limit) {
  Lane& lane = spec.lane;
  lane.gpus.clear();
  lane.idle_gpus.clear();
  std::vector<Placement> placements;
  const Hello& first = placements.emplace_back(place(spec, options, std::nullopt)).worker->start();
  adopt_hello(lane, first);
  spec.supports = first.supports;
  spec.compiles = first.compiles;
  if (lane.code.empty() && lane.absent.empty()) lane.code = code_digest(code_files(spec.command, first.code));
  const int count = std::min(first.gpus, max_gpus);
  if (count < 2 || !lane.absent.empty() || contains(spec.environment[device_variable], ":")) return placements;
  placements[0].gpu = 0;
  for (int gpu = 1; gpu < count;) {
    const int wanted = static_cast<int>(std::min<size_t>(count - gpu, limit - placements.size()));
    if (wanted == 0) {
      lane.idle_gpus.push_back(formatted("{} of {} GPUs had no job; raise --jobs.", count - gpu, count));
      break;
    }
    std::vector<Placement> tried(wanted);
    Strings reasons(wanted);
    parallel_for(wanted, core_count(), [&](size_t i, size_t) {
      tried[i] = place(spec, options, gpu + static_cast<int>(i));
      reasons[i] = why_unlike(lane, tried[i].worker->start());
    });
    for (int i = 0; i < wanted; ++i, ++gpu) {
      if (reasons[i].empty())
        placements.push_back(std::move(tried[i]));
      else
        lane.idle_gpus.push_back(formatted("GPU {} was left out: {}", gpu, reasons[i]));
    }
  }
  for (const Placement& placement : placements) lane.gpus.push_back(*placement.gpu);
  return placements;
}

}  // namespace attest
