#include "lanes/code_digest.h"

#include <sys/stat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>
#include <mutex>

#include "base/format.h"
#include "base/user_folders.h"
#include "model/hash.h"

namespace attest {
namespace {

constexpr int64_t remembered_from_bytes = 8 << 20;

std::string hash_contents(const Path& file) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(256 << 10);
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    XXH3_64bits_update(&state, block.data(), stream.gcount());
  return formatted("{:016x}", XXH3_64bits_digest(&state));
}

// A library such as torch has gigabytes, so its hash is kept until the file changes.
std::string hash_of_file(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || status.st_size < remembered_from_bytes) return hash_contents(file);
  const std::string stamp = formatted("{} {} {} {}.{} ", file.string(), status.st_ino, status.st_size,
                                      status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  const Path note = user_cache_folder() / "code" / formatted("{:016x}", hash_text(file.string()));
  static std::mutex hashing;  // Lanes share libraries.
  const std::lock_guard lock(hashing);
  std::string kept;
  std::getline(std::ifstream(note), kept);
  if (kept.starts_with(stamp)) return kept.substr(stamp.size());
  std::string hash = hash_contents(file);
  write_if_possible(note, stamp + hash);
  return hash;
}

}  // namespace

std::string code_digest(const std::set<Path>& files) {
  uint64_t sum = 0;
  for (const Path& file : files) sum += hash_text(hash_of_file(file));
  return files.empty() ? "" : formatted("{:016x}", sum);
}

}  // namespace attest
