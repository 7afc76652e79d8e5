#include "cli/output_folder.h"

#include <unistd.h>

#include "base/format.h"
#include "results/files.h"
#include "system/lock.h"

namespace attest {
namespace {

constexpr const char* lock_name = ".lock";

const auto program_start = std::filesystem::file_time_type::clock::now();

// Each argument that is no flag, with the flag before it if there is one.
std::vector<std::pair<std::string, std::string>> flags_and_values(const Strings& arguments) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const size_t equals = word.find('=');
    if (!word.starts_with("--"))
      pairs.emplace_back(arguments[i - 1], word);
    else if (equals != std::string::npos)
      pairs.emplace_back(word.substr(0, equals), word.substr(equals + 1));
  }
  return pairs;
}

bool reads_its_report(const Path& folder, const Strings& arguments) {
  for (const auto& [flag, value] : flags_and_values(arguments)) {
    // `run` reads reports only through these flags, which also find one that is set aside.
    if (flag == "--out" || flag == "--baseline" || flag == "--reuse-passes" || arguments[0] == "run") continue;
    std::error_code missing;
    for (const Path& own : {folder, folder / "report.json", folder / "junit.xml", folder / "parity.json"}) {
      if (equivalent(Path(value), own, missing)) return true;
    }
  }
  return false;
}

}  // namespace

void prepare_output_folder(const Path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw InputError(formatted("cannot write to --out {}: {}", folder.string(), error.message()));
}

Descriptor claim_output_folder(const Path& folder) {
  prepare_output_folder(folder);
  std::optional<Descriptor> lock = try_to_lock(folder / lock_name);
  if (!lock)
    throw InputError(formatted("another attest is writing to {}; give this one an --out of its own", folder.string()));
  return std::move(*lock);
}

Path output_folder_in(const Strings& arguments, const Path& otherwise) {
  for (const auto& [flag, value] : flags_and_values(arguments)) {
    if (flag == "--out") return value;
  }
  return otherwise;
}

void set_stale_reports_aside(const Path& folder, const Strings& arguments) {
  std::error_code missing;
  const auto written = last_write_time(folder / "report.json", missing);
  const bool is_this_runs = written > program_start && written <= std::filesystem::file_time_type::clock::now();
  if (folder.empty() || missing || is_this_runs || reads_its_report(folder, arguments)) return;
  if (const std::optional<Descriptor> lock = try_to_lock(folder / lock_name)) set_reports_aside(folder);
}

}  // namespace attest
