#include "results/find.h"

#include <fstream>

#include "base/encoding.h"
#include "base/format.h"

namespace attest {
namespace {

// People also keep reports as 2027-03-01.json, among other JSON files.
bool looks_like_a_report(const Path& file) {
  if (file.filename() == "report.json") return true;
  std::string start(4096, 0);
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  start = decode_damaged_text(start);
  if (contains(start, "\"findings\"") || contains(start, "\"shared\"")) return false;
  return contains(start, "\"attest_version\"") || contains(start, "\"verdict\"") ||
         (contains(start, "\"run\"") && contains(start, "\"lanes\""));
}

void search(const Path& folder, const Path& except, FoundReports& found) {
  const size_t files = found.files.size(), remarks = found.remarks.size();
  for (const Path& file : files_under(folder, {".json", ".jsonl"})) {
    std::error_code no_such_folder;
    if (equivalent(file.parent_path(), except, no_such_folder) && !equivalent(folder, except, no_such_folder)) continue;
    if (file.filename() == "journal.jsonl" && !exists(file.parent_path() / "report.json"))
      found.remarks.push_back(formatted("The run in {} has not ended; if it was killed, --resume continues it.",
                                        file.parent_path().string()));
    if (file.extension() != ".jsonl" && looks_like_a_report(file)) found.files.push_back(file);
  }
  if (found.files.size() == files && found.remarks.size() == remarks)
    found.remarks.push_back(formatted("{} holds no report.", folder.string()));
}

}  // namespace

FoundReports find_reports(const Strings& paths, const Path& except) {
  FoundReports found;
  for (const Path path : paths) {
    if (!exists(path)) throw InputError(formatted("no such file or folder: {}", path.string()));
    if (is_directory(path))
      search(path, except, found);
    else
      found.files.push_back(path);
  }
  if (found.files.empty() && !paths.empty())
    throw InputError(printable("found no report. " + joined(found.remarks, " ")));
  return found;
}

}  // namespace attest
