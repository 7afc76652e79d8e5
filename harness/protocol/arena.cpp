#include "protocol/arena.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <bit>

namespace attest {

Arena::Arena() : file_(checked(memfd_create("attest", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create")) {
  // Otherwise a worker could truncate it, and the harness would die of SIGBUS.
  fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK);
}

Arena::~Arena() {
  if (base_ != nullptr) munmap(base_, mapped_);
}

std::byte* Arena::map(int64_t bytes) {
  if (bytes <= mapped_) return base_;
  // Each page of a new mapping faults again, in both processes.
  if (bytes < 256 << 20) bytes = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(bytes)));
  struct stat status{};
  checked(fstat(file_.get(), &status), "fstat");
  if (status.st_size < bytes) checked(ftruncate(file_.get(), bytes), "cannot grow the shared memory");
  void* base = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (base == MAP_FAILED) checked(-1, "cannot map the shared memory");
  if (base_ != nullptr) munmap(base_, mapped_);
  mapped_ = bytes;
  return base_ = static_cast<std::byte*>(base);
}

void Arena::clear(int64_t begin, int64_t end) {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, begin, end - begin);
}

void Arena::release_beyond(int64_t bytes) {
  if (mapped_ > bytes) clear(bytes, mapped_);
}

}  // namespace attest
