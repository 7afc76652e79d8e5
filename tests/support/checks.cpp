#include "support/checks.h"

namespace attest {

Path source_path(const std::string& relative) { return Path(ATTEST_SOURCE) / relative; }
Path build_path(const std::string& relative) { return Path(ATTEST_BUILD) / relative; }

std::string input_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

std::string line_after(const std::string& text, const std::string& label) {
  if (!contains(text, label)) throw std::runtime_error("no '" + label + "' in:\n" + text);
  return first_line(text.substr(text.find(label) + label.size()));
}

testing::AssertionResult mentions(const std::string& text, const Strings& parts) {
  for (const std::string& part : parts) {
    if (!contains(text, part)) return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
  }
  return testing::AssertionSuccess() << text;
}

void expect_generated_file(const std::string& relative, const std::string& content) {
  if (std::getenv("UPDATE_GENERATED") != nullptr) write_file_atomically(source_path(relative), content);
  EXPECT_EQ(read_text_file(source_path(relative)).source->text, content) << "Run the tests with UPDATE_GENERATED=1.";
}

}  // namespace attest
