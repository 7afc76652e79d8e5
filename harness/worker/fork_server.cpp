#include "worker/fork_server.h"

#include <list>

#include "base/format.h"
#include "protocol/arena.h"
#include "protocol/forking.h"

namespace attest {
namespace {

constexpr size_t most_servers = 12;  // Triage tries one environment after another.

}  // namespace

std::shared_ptr<ForkServer> ForkServer::find(const Strings& command, const Environment& environment,
                                             const Deadline& deadline) {
  struct Entry {
    Strings command;
    Environment environment;
    std::shared_ptr<ForkServer> server;
  };
  static std::mutex mutex;
  static std::list<Entry> entries;  // The last used first.
  std::unique_lock lock(mutex);
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.command == command && entry.environment == environment; });
  if (found == entries.end())
    entries.push_front({command, environment, std::make_shared<ForkServer>()});
  else
    entries.splice(entries.begin(), entries, found);
  if (entries.size() > most_servers) entries.pop_back();
  std::shared_ptr<ForkServer> server = entries.front().server;
  lock.unlock();
  return server->start(command, environment, deadline) ? server : nullptr;
}

bool ForkServer::start(const Strings& command, Environment environment, const Deadline& deadline) {
  const std::lock_guard lock(mutex_);
  if (process_ || has_failed_) return !has_failed_;
  environment[fork_server_variable] = formatted("/proc/{}/exe", getpid());
  const Arena unused;
  auto process = std::make_unique<Process>(command, environment, unused.descriptor(), false);
  std::string line;
  has_failed_ = process->receive(line, start_up_seconds, deadline) != Process::Event::line || line != fork_server_ready;
  if (!has_failed_) process_ = std::move(process);
  return !has_failed_;
}

bool ForkServer::fork(const std::vector<int>& descriptors) {
  const std::lock_guard lock(mutex_);
  if (process_ && !process_->send_descriptors(descriptors)) process_.reset();
  return process_ != nullptr;
}

}  // namespace attest
