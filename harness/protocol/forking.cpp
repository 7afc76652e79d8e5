#include "protocol/forking.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "protocol/messages.h"

namespace attest {
namespace {

using Descriptors = std::array<int, lifeline_descriptor + 1>;

/// One byte, and room for the descriptors that travel with it.
struct Envelope {
  char byte = '\n';
  iovec part{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(Descriptors))] = {};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

std::optional<Descriptors> receive_descriptors() {
  Envelope envelope;
  if (TEMP_FAILURE_RETRY(recvmsg(channel_descriptor, &envelope.message, 0)) <= 0) return std::nullopt;
  const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  if (header == nullptr || header->cmsg_len != CMSG_LEN(sizeof(Descriptors))) return std::nullopt;
  Descriptors received{};
  std::memcpy(received.data(), CMSG_DATA(header), sizeof received);
  return received;
}

// Returns in the worker. This process becomes its keeper.
void fork_worker(Descriptors received, const std::string& keeper) {
  std::signal(SIGCHLD, SIG_DFL);
  // Copies above the targets, so that no assignment overwrites the source of a later one.
  for (int& descriptor : received)
    close(std::exchange(descriptor, fcntl(descriptor, F_DUPFD, lifeline_descriptor + 1)));
  for (int target = 0; target <= lifeline_descriptor; ++target) {
    dup2(received[target], target);
    close(received[target]);
  }
  const pid_t worker = fork();
  if (worker > 0) execl(keeper.c_str(), "attest", adopting_keeper_flag, std::to_string(worker).c_str(), nullptr);
  if (worker != 0) _exit(127);
  close(lifeline_descriptor);
  setpgid(0, 0);
}

}  // namespace

bool send_descriptors(int socket, const std::vector<int>& descriptors) {
  Envelope envelope;
  cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_len = CMSG_LEN(sizeof(Descriptors));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof(Descriptors));
  return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_NOSIGNAL)) == 1;
}

void serve_forks() {
  const char* asked = std::getenv(fork_server_variable);
  if (asked == nullptr) return;
  const std::string keeper = asked, ready = fork_server_ready + std::string("\n");
  unsetenv(fork_server_variable);
  if (access(keeper.c_str(), X_OK) != 0 || write(channel_descriptor, ready.data(), ready.size()) < 0) _exit(1);
  std::signal(SIGCHLD, SIG_IGN);
  while (const auto received = receive_descriptors()) {
    if (fork() == 0) return fork_worker(*received, keeper);
    for (const int descriptor : *received) close(descriptor);
  }
  _exit(0);
}

}  // namespace attest
