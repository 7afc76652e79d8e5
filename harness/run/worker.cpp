#include "run/worker.h"

#include <thread>

#include "model/missing_gpu.h"
#include "run/environment.h"
#include "run/fork_server.h"
#include "run/request.h"
#include "system/free_memory.h"
#include "text/format.h"
#include "text/secrets.h"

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
    static const std::string memory_bytes = formatted("{:.0f}", total_bytes());
    Environment environment = worker_environment(spec_);
    environment["ATTEST_MEMORY_BYTES"] = memory_bytes;
    process_ = std::make_unique<Process>(
        spec_.command, environment, arena_.descriptor(), options_.echo, is_wrapped(),
        spec_.forks ? ForkServer::find(spec_.command, environment, options_.deadline) : nullptr);
    hello_ = read_hello();
    supports_ = {parse_supports(spec_.lane.supports, "--supports"),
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

std::string Worker::why_unsupported(const Case& c) const {
  if (std::string lacking = missing_feature(c, hello_.features); !lacking.empty()) return lacking;
  const auto unmet = std::ranges::find_if(supports_, [&](const Condition& each) { return !each.holds({&c}); });
  return unmet == supports_.end() ? "" : "the lane supports only " + unmet->text();
}

void Worker::retire(bool is_responsive) {
  if (wrapped_ && process_) {
    const Exit exit = process_->stop(is_responsive ? summing_up_seconds : 0);
    if (is_responsive) wrapped_->exit = exit;
    std::ranges::transform(process_->take_tool_lines(), std::back_inserter(wrapped_->lines), redacted);
  }
  process_.reset();
}

void Worker::finish_case(Result& result) {
  if (!wrapped_) return;
  retire(true);
  apply_findings(*std::exchange(wrapped_, std::nullopt), result);
}

std::optional<Reply> Worker::read_reply(Result& result) {
  double running_left = options_.timeout, compiling_left = options_.compile_timeout;
  try {
    for (int compilations = 0;;) {
      double& left = compilations > 0 ? compiling_left : running_left;
      std::string line;
      const auto since = Clock::now();
      const Process::Event event = process_->receive(line, left, options_.deadline);
      left -= seconds_since(since);
      if (event == Process::Event::ended) break;
      if (event == Process::Event::line) {
        Reply reply = decode_discreetly(decode_reply, line);
        if (reply.status != Reply::Status::compiling && reply.status != Reply::Status::compiled) return reply;
        compilations += reply.status == Reply::Status::compiling ? 1 : -1;
        if (left > 0) continue;
      }
      result.outcome = Outcome::timeout;
      result.message = &left == &compiling_left ? formatted("still compiling after {} s", options_.compile_timeout)
                                                : formatted("no answer within {} s", options_.timeout);
      return std::nullopt;
    }
    explain_death(result);
  } catch (const ProtocolError& error) {
    result.outcome = Outcome::error;
    result.message = formatted("the worker broke the protocol: {}", redacted(error.what()));
    result.blamed = Fault::harness;
  }
  return std::nullopt;
}

void Worker::explain_death(Result& result) {
  const Exit exit = process_->stop(dying_seconds);
  // A scheduler signals every process of a job, in any order. A worker that goes first has not crashed.
  // A shell or a handler can turn the signal into any status.
  for (const auto since = Clock::now(); !is_fault(exit) && Clock::now() - since < signal_spread;) {
    std::this_thread::sleep_for(signal_spread / 50);
    options_.deadline.check();
  }
  result.message = "the worker " + exit.describe();
  if (exit.by_oom_killer) {
    // It picks the largest process, which need not be the one that used up the memory.
    result.outcome = Outcome::not_run;
    result.compared = false;
    result.message += "; give the run more memory or fewer --jobs";
    return;
  }
  result.outcome = Outcome::crash;
  result.signal = exit.signal;
  result.exit_status = exit.status;
}

std::optional<Reply> Worker::call(const Call& call, Result& result) {
  if (!start().absent.empty()) throw std::runtime_error("the worker did not start again: " + hello_.absent);
  process_->take_stderr();
  if (is_wrapped() && !wrapped_) wrapped_ = {.start_up = process_->take_tool_lines()};
  ++calls_;
  const auto sent = Clock::now();
  process_->send(encode(call));
  std::optional<Reply> reply = read_reply(result);
  result.seconds += seconds_since(sent);
  result.stderr_tail = process_->take_stderr();
  raised_cleanly_ = reply && reply->status == Reply::Status::error && !reply->fatal;
  if (!reply || reply->fatal) retire(reply.has_value());
  if (result.outcome == Outcome::crash) excuse_missing_gpu(result, result.stderr_tail);
  if (!reply) return std::nullopt;

  for (const auto& [name, change] : reply->left_changed) result.left_changed.emplace(name, redacted(change));
  result.kernel = redacted(reply->kernel);
  if (reply->status == Reply::Status::refused) result.refused = true;
  for (const std::string& step : reply->route) {
    add_unique(result.route, redacted(step));
  }
  if (reply->status != Reply::Status::done) {
    result.outcome = reply->status == Reply::Status::refused ? Outcome::unsupported : Outcome::error;
    const std::string message = redacted(reply->message);
    result.message = message.substr(0, max_message_bytes);
    excuse_missing_gpu(result, message);
    return std::nullopt;
  }
  if (!hello_.forced_kernel.empty() && reply->kernel != hello_.forced_kernel) {
    result.outcome = Outcome::error;
    result.message = formatted("the lane forces the kernel '{}', but '{}' ran", hello_.forced_kernel, result.kernel);
    result.blamed = Fault::harness;
    return std::nullopt;
  }
  return reply;
}

}  // namespace attest
