#include "worker/worker.h"

#include <thread>

#include "base/format.h"
#include "base/secrets.h"
#include "lanes/environment.h"
#include "model/missing_gpu.h"
#include "system/free_memory.h"
#include "worker/fork_server.h"
#include "worker/gpu_traffic.h"

namespace attest {
namespace {

constexpr double dying_seconds = 10;        // From a closed channel to the exit that explains it.
constexpr double summing_up_seconds = 120;  // For a wrapper to print its findings and exit.
constexpr int max_failed_starts = 3;
constexpr size_t max_message_bytes = 4000;
constexpr size_t max_absence_bytes = 8000;
constexpr std::chrono::milliseconds signal_spread(500);

// A shell reports its child's signal as a status.
bool is_fault(const Exit& exit) {
  return contains({"SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGSEGV", "SIGTRAP"},
                  exit.status ? signal_name(*exit.status - 128) : exit.signal);
}

// A complaint quotes only a part of the line, so it must be about the redacted line.
template <class Message>
Message decode_discreetly(Message (*decode)(std::string_view), const std::string& line) {
  try {
    return decode(line);
  } catch (const ProtocolError&) {
    decode(redacted(line));
    throw ProtocolError("a message is malformed where it holds a secret");
  }
}

GpuTraffic& traffic_for(const LaneSpec& spec) {
  const auto device = spec.environment.find("ATTEST_DEVICE");
  return GpuTraffic::of(device != spec.environment.end() && contains(device->second, ":") ? device->second : "cuda:0");
}

}  // namespace

Hello Worker::read_hello() {
  std::string line;
  const Process::Event event = process_->receive(line, start_up_seconds, options_.deadline);
  if (event == Process::Event::line) return decode_discreetly(decode_hello, line);
  if (event == Process::Event::timed_out) return {formatted("its worker sent no hello within {} s", start_up_seconds)};
  const Exit exit = process_->stop(dying_seconds);
  const std::string said(trimmed(process_->take_stderr()));
  if (said.starts_with("cannot run ")) return {said};
  return {formatted("its worker {} before its hello{}{}", exit.describe(), said.empty() ? "" : ":\n", said)};
}

const Hello& Worker::start() {
  if (process_ || failed_starts_ == max_failed_starts) return hello_;
  options_.deadline.check();
  try {
    ++starts_;
    const GpuTraffic::StartUp start_up(traffic_for(spec_));
    static const std::string memory_bytes = formatted("{:.0f}", total_bytes());
    Environment environment = worker_environment(spec_);
    environment["ATTEST_MEMORY_BYTES"] = memory_bytes;
    process_ = std::make_unique<Process>(
        spec_.command, environment, arena_.descriptor(), options_.echo, is_wrapped(),
        spec_.forks ? ForkServer::find(spec_.command, environment, options_.deadline) : nullptr);
    hello_ = read_hello();
    supports_ = {parse_supports(spec_.lane.choice.supports, "--supports"),
                 parse_supports(hello_.supports, "its worker's `supports`")};
    if (hello_.absent.empty()) hello_.absent = unmet_numerics(spec_.lane, hello_.facts);
  } catch (const ProtocolError& error) {
    hello_ = {error.what()};
  } catch (const InputError& error) {
    hello_ = {error.what()};
  } catch (const std::system_error& error) {
    hello_ = {error.what()};
  }
  failed_starts_ = hello_.absent.empty() ? 0 : failed_starts_ + 1;
  if (!hello_.absent.empty()) stop();
  hello_.absent = redacted(hello_.absent).substr(0, max_absence_bytes);
  return hello_;
}

std::string Worker::unmet_supports(const Case& c) const {
  const auto unmet = std::ranges::find_if(supports_, [&](const Condition& each) { return !each.holds({&c}); });
  return unmet == supports_.end() ? "" : unmet->text();
}

void Worker::retire(bool is_responsive) {
  if (wrapped_ && process_) {
    const Exit exit = process_->stop(is_responsive ? summing_up_seconds : 0);
    if (is_responsive) wrapped_->exit = exit;
    std::ranges::transform(process_->take_tool_lines(), std::back_inserter(wrapped_->lines), redacted);
  }
  process_.reset();
}

std::optional<WrappedRun> Worker::finish_case() {
  if (wrapped_) retire(true);
  return std::exchange(wrapped_, std::nullopt);
}

Answer Worker::await_reply() try {
  double running_left = options_.timeout, compiling_left = options_.compile_timeout;
  for (int compilations = 0;;) {
    const bool is_compiling = compilations > 0;
    double& left = is_compiling ? compiling_left : running_left;
    std::string line;
    const auto since = Clock::now();
    const Process::Event event = process_->receive(line, left, options_.deadline);
    left -= seconds_since(since);
    if (event == Process::Event::ended) return explain_death();
    if (event == Process::Event::line) {
      Reply reply = decode_discreetly(decode_reply, line);
      if (reply.status != Reply::Status::compiling && reply.status != Reply::Status::compiled)
        return {std::move(reply)};
      compilations += reply.status == Reply::Status::compiling ? 1 : -1;
      if (left > 0) continue;
    }
    return {.ending = {Outcome::timeout, is_compiling
                                             ? formatted("still compiling after {} s", options_.compile_timeout)
                                             : formatted("no answer within {} s", options_.timeout)}};
  }
} catch (const ProtocolError& error) {
  return {.ending = {.outcome = Outcome::error,
                     .message = formatted("the worker broke the protocol: {}", redacted(error.what())),
                     .blamed = Fault::harness}};
}

Answer Worker::explain_death() {
  const Exit exit = process_->stop(dying_seconds);
  // A scheduler signals every process of a job, in any order. A worker that goes first has not crashed.
  // A shell or a handler can turn the signal into any status.
  for (const auto since = Clock::now(); !is_fault(exit) && Clock::now() - since < signal_spread;) {
    std::this_thread::sleep_for(signal_spread / 50);
    options_.deadline.check();
  }
  const std::string message = "the worker " + exit.describe();
  // The OOM killer picks the largest process, which need not be the one that used up the memory.
  if (exit.by_oom_killer) return {.ending = {Outcome::not_run, message + "; give the run more memory or fewer --jobs"}};
  return {.ending = {Outcome::crash, message}, .trace = {.signal = exit.signal, .exit_status = exit.status}};
}

// The reply stays only if the kernel that was asked for has run to its end.
void Worker::take_reply(Answer& answer) const {
  const Reply& reply = *answer.reply;
  Trace& trace = answer.trace;
  for (const auto& [name, change] : reply.left_changed) trace.left_changed.emplace(name, redacted(change));
  trace.kernel = redacted(reply.kernel);
  for (const std::string& step : reply.route) add_unique(trace.route, redacted(step));
  if (reply.status == Reply::Status::refused) trace.refused = true;
  if (reply.fell_back) trace.fell_back = true;
  trace.raised_cleanly = reply.status == Reply::Status::error && !reply.fatal;

  if (reply.status != Reply::Status::done) {
    const std::string message = redacted(reply.message);
    answer.ending = unless_gpu_is_missing(
        {trace.refused ? Outcome::unsupported : Outcome::error, message.substr(0, max_message_bytes)}, message);
    answer.reply.reset();
  } else if (!hello_.forced_kernel.empty() && reply.kernel != hello_.forced_kernel) {
    answer.ending = {
        .outcome = Outcome::error,
        .message = formatted("the lane forces the kernel '{}', but '{}' ran", hello_.forced_kernel, trace.kernel),
        .blamed = Fault::harness};
    answer.reply.reset();
  } else if (reply.fell_back && (hello_.forbid_fallback || spec_.lane.choice.forbids_fallback)) {
    answer.ending = {Outcome::error, "the call fell back to torch's own attention, which the lane forbids"};
    answer.reply.reset();
  } else if (!reply.reused.empty()) {
    answer.ending = {
        Outcome::corruption,
        redacted(reply.reused) + " is in the buffer that an earlier call returned, so that result is overwritten"};
    trace.reused_buffer = true;
    answer.reply.reset();
  }
}

Answer Worker::call(const Call& call) {
  if (!start().absent.empty()) throw std::runtime_error("the worker did not start again: " + hello_.absent);
  process_->take_stderr();
  if (is_wrapped() && !wrapped_) wrapped_ = {.start_up = process_->take_tool_lines()};
  ++calls_;
  const auto asked = Clock::now();
  std::optional<GpuTraffic::Passage> passage;
  if (hello_.gpus > 0) passage.emplace(traffic_for(spec_), spec_.lane.name, call.case_id, expects_gpu_fault_);
  queued_seconds_ += seconds_since(asked);
  const auto sent = Clock::now();
  process_->send(encode(call));
  Answer answer = await_reply();
  answer.trace.seconds = seconds_since(sent);
  answer.trace.stderr_tail = process_->take_stderr();
  if (passage && answer.reply && answer.reply->fatal && answer.reply->status == Reply::Status::error)
    passage->note_lost_context();
  passage.reset();
  if (!answer.reply || answer.reply->fatal) retire(answer.reply.has_value());
  if (answer.ending.outcome == Outcome::crash)
    answer.ending = unless_gpu_is_missing(answer.ending, answer.trace.stderr_tail);
  if (answer.reply) take_reply(answer);
  return answer;
}

}  // namespace attest
