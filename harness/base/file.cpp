#include "base/file.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "base/encoding.h"
#include "base/format.h"

namespace attest {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

Strings yaml_extensions() { return {".yaml", ".yml"}; }

}  // namespace

std::string read_bytes(const Path& path, SizeLimit limit) {
  const auto check = [&](size_t size) {
    if (size >> 20 >= static_cast<size_t>(limit))
      throw InputError(formatted("{}: too large; the limit is {} MiB", path.string(), static_cast<int>(limit)));
  };
  if (std::error_code ignored; is_regular_file(path, ignored)) check(file_size(path));
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string bytes;
  char block[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    const size_t count = std::fread(block, 1, sizeof block, file.get());
    check(bytes.size() + count);  // A pipe has no size.
    bytes.append(block, count);
  }
  if (!file || std::ferror(file.get())) {
    throw InputError(formatted("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return bytes;
}

Location read_text_file(const Path& path, SizeLimit limit) {
  return start_of_text(path.string(), decode_text(read_bytes(path, limit), path.string()));
}

void write_file_atomically(const Path& path, std::string_view content) {
  const Path target = fs::is_symlink(path) ? fs::weakly_canonical(path) : path;
  const Path partial = target.parent_path() / formatted(".{}.{}.part", target.filename().string(), getpid());
  const File file(std::fopen(partial.c_str(), "wbe"));
  std::error_code ignored;
  if (file && fs::exists(target)) fs::permissions(partial, fs::status(target).permissions(), ignored);
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(partial.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    fs::remove(partial, ignored);
    throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
  }
}

bool has_yaml_extension(const Path& path) { return contains(yaml_extensions(), lowercase(path.extension().string())); }

std::vector<Path> yaml_files(const Path& path) {
  return is_directory(path) ? files_under(path, yaml_extensions()) : std::vector{path};
}

std::vector<Path> files_under(const Path& folder, const Strings& extensions) {
  std::vector<Path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && contains(extensions, lowercase(entry->path().extension().string()))) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace attest
