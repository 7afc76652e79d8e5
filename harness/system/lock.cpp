#include "system/lock.h"

#include <fcntl.h>
#include <sys/file.h>

namespace attest {

Descriptor lock_folder_of(const std::filesystem::path& file) {
  Descriptor folder(open(weakly_canonical(absolute(file)).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  return folder;
}

std::optional<Descriptor> try_to_lock(const std::filesystem::path& file) {
  Descriptor opened(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  // One that another user made may be read-only, which serves as well but on NFS.
  if (opened.get() < 0) opened = Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(opened.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return opened;
}

}  // namespace attest
