#include "lanes/code_files.h"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fstream>

namespace attest {
namespace {

constexpr uintmax_t largest_script = 1 << 20;

Strings pieces_between(const std::string& text, const char* separators) {
  Strings pieces;
  boost::split(pieces, text, boost::is_any_of(separators), boost::token_compress_on);
  std::erase(pieces, "");
  return pieces;
}

bool starts_with_any(const std::string& text, std::initializer_list<const char*> starts) {
  return std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); });
}

bool belongs_to_the_machine(const Path& file) {
  const std::string name = file.filename();
  const bool is_interpreter = name == "node" || (name.starts_with("python") && !has_code_extension(name));
  // Which of these are loaded depends on the processor, the GPU and its driver.
  const bool is_driver =
      starts_with_any(name, {"libcuda.", "libnvidia-", "libhsa-", "libamdhip", "libmkl_", "libvulkan"});
  const bool is_in_system =
      starts_with_any(file, {"/bin/", "/lib/", "/lib64/", "/usr/bin/", "/usr/lib/", "/usr/lib64/"});
  return is_interpreter || is_driver || (is_in_system && !contains(file.string(), "-packages/"));
}

// Its real path, or an empty one if it is no file that can be read.
Path readable_file(const Path& path) {
  std::error_code error;
  const Path file = canonical(path, error);
  return is_regular_file(file, error) && access(file.c_str(), R_OK) == 0 ? file : Path();
}

// Not an executable text without a `#!`: some file systems mark every file so, logs included.
bool is_code(const Path& file) {
  std::string start(4, 0);
  std::ifstream(file).read(start.data(), std::ssize(start));
  return has_code_extension(file) || start.starts_with("#!") || start == "\177ELF";
}

class CodeSearch {
 public:
  void add_loaded(const Path& path) {
    const Path file = readable_file(path);
    if (!file.empty() && !belongs_to_the_machine(file)) files.insert(file);
  }

  void add_named(const Path& path) {
    const Path file = readable_file(path);
    if (file.empty() || belongs_to_the_machine(file) || !is_code(file) || !followed_.insert(file).second) return;
    files.insert(file);
    if (file_size(file) > largest_script) return;
    const std::string text = read_bytes(file);
    if (text.find('\0') != std::string::npos) return;
    for (const std::string& line : split(text, '\n')) add_mentioned(line, file.parent_path());
  }

  std::set<Path> files;

 private:
  void add_mentioned(const std::string& line, const Path& folder) {
    for (const std::string& piece : possible_paths(line)) {
      if (!piece.starts_with('/')) add_named(folder / piece);
    }
    if (!starts_with_any(std::string(trimmed(line)), {"import ", "from "})) return;
    for (const std::string& name : pieces_between(line, " \t\r,.()")) add_module(folder / name);
  }

  void add_module(const Path& stem) {
    add_named(stem.string() + ".py");
    if (readable_file(stem / "__init__.py").empty() || !followed_.insert(stem).second) return;
    for (const Path& file : files_under(stem, {".py", ".so"})) add_loaded(file);
  }

  std::set<Path> followed_;
};

}  // namespace

Strings possible_paths(const std::string& command) {
  // A path in quotes, or in python:FILE:FUNCTION, may hold spaces.
  Strings pieces = pieces_between(command, "'\":");
  for (const std::string& piece : pieces_between(command, "'\": \t\r\n=;,&|()[]<>")) add_unique(pieces, piece);
  return pieces;
}

bool has_code_extension(const Path& file) {
  return contains(
      {".py",  ".sh",  ".js",    ".mjs",  ".ts",   ".so",   ".c",   ".cc", ".cpp",   ".h",    ".hpp", ".cu", ".cuh",
       ".hip", ".ptx", ".cubin", ".wgsl", ".glsl", ".comp", ".spv", ".cl", ".metal", ".onnx", ".pte", ".pt2"},
      file.extension().string());
}

std::set<Path> code_files(const Strings& command, const Strings& loaded) {
  CodeSearch search;
  for (const Path path : loaded) {
    std::error_code ignored;
    for (const Path& file : is_directory(path, ignored) ? files_under(path, {".py", ".so"}) : std::vector{path})
      search.add_loaded(file);
  }
  for (const std::string& word : command) {
    for (const std::string& path : possible_paths(word)) search.add_named(path);
  }
  return search.files;
}

}  // namespace attest
