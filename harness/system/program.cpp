#include "system/program.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "protocol/descriptor.h"

namespace attest {
namespace {

// Files in memory, not pipes, so that neither side ever waits for the other.
Descriptor memory_file() { return Descriptor(checked(memfd_create("attest", MFD_CLOEXEC), "memfd_create")); }

std::string content_of(const Descriptor& file) {
  std::string content;
  char block[1 << 16];
  for (ssize_t count = 0; (count = pread(file.get(), block, sizeof block, std::ssize(content))) > 0;) {
    content.append(block, count);
  }
  return content;
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

ProgramOutput run_program(std::vector<std::string> command, const std::string& input) {
  const Descriptor streams[] = {memory_file(), memory_file(), memory_file()};
  checked(static_cast<int>(pwrite(streams[0].get(), input.data(), input.size(), 0)), "cannot pass input");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].get(), i);
  pid_t pid = -1;
  const int error = posix_spawnp(&pid, command[0].c_str(), &actions, nullptr, pointers_to(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  waitpid(pid, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(streams[1]),
          content_of(streams[2])};
}

}  // namespace attest
