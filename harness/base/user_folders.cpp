#include "base/user_folders.h"

namespace attest {
namespace {

Path user_folder(const char* variable, const char* under_home) {
  const Path chosen = environment_variable(variable);
  return (chosen.empty() ? Path(environment_variable("HOME") + "/") / under_home : chosen) / "attest";
}

}  // namespace

Path user_cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

Path user_state_folder() { return user_folder("XDG_STATE_HOME", ".local/state"); }

void write_if_possible(const Path& path, std::string_view content) try {
  create_directories(path.parent_path());
  write_file_atomically(path, content);
} catch (const std::system_error&) {
  return;
}

}  // namespace attest
