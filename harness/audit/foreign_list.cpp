#include "audit/foreign_list.h"

#include <algorithm>

#include "base/format.h"

namespace attest {

bool BlockComment::take(const std::string& line) {
  const bool is_entry = !line.empty() && !line.starts_with('#');
  if (!is_entry && (after_entry_ || line.empty())) text_.clear();
  if (line.starts_with('#')) text_ += line.substr(1) + " ";
  return after_entry_ = is_entry;
}

Strings issues_in(const std::string& comment) {
  Strings issues;
  for (std::string word : words(comment)) {
    word.erase(0, word.find_first_not_of("(<\"'"));
    word.erase(word.find_last_not_of(")>\"'.,:;") + 1);
    const size_t sign = word.find_last_of("#!");
    const bool numbered = sign != std::string::npos && parse_number(word.substr(sign + 1));
    const bool address = contains(word, "://") || word.starts_with("crbug.com/");
    const auto is_tracker = [&](const std::string& part) { return contains(word, part); };
    if (address ? std::ranges::any_of(Strings{"issue", "bug", "merge_request", "/pull/", "/browse/", "work_item"},
                                      is_tracker)
                : numbered) {
      issues.push_back(word);
    }
  }
  return issues;
}

ForeignList read_foreign_list(const std::string& argument) {
  const size_t colon = argument.find(':');
  const std::string format = lowercase(argument.substr(0, colon));
  const auto reader = format == "dawn"      ? read_dawn_list
                      : format == "deqp"    ? read_deqp_list
                      : format == "pytorch" ? read_pytorch_list
                                            : nullptr;
  if (colon == std::string::npos || reader == nullptr) {
    throw InputError(
        formatted("--import must be dawn:FILE, deqp:FILE or pytorch:FILE, found '{}'", printable(argument)));
  }
  std::string path = argument.substr(colon + 1);
  // A shell leaves a tilde after a colon as it is.
  if (const char* home = std::getenv("HOME"); home != nullptr && path.starts_with("~/")) path.replace(0, 1, home);
  ForeignList list = reader(read_text_file(path, SizeLimit::written_by_hand));
  list.format = format;
  list.file = path;
  return list;
}

}  // namespace attest
