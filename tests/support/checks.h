#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "base/file.h"
#include "model/result.h"

namespace attest {

Path source_path(const std::string& relative);
Path build_path(const std::string& relative);

/// The message of the InputError that `action` throws.
std::string input_error_of(const std::function<void()>& action);

testing::AssertionResult mentions(const std::string& text, const Strings& parts);

/// The rest of the first line that has the label.
std::string line_after(const std::string& text, const std::string& label);

/// Compares a file under version control with what the code generates. UPDATE_GENERATED=1 rewrites it.
void expect_generated_file(const std::string& relative, const std::string& content);

inline std::ostream& operator<<(std::ostream& stream, Outcome value) { return stream << name_of(value); }
inline std::ostream& operator<<(std::ostream& stream, Verdict value) { return stream << name_of(value); }

}  // namespace attest
