#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "base/strings.h"

namespace attest {

/// A file, or a command-line argument, as decoded text.
struct Source {
  std::string name;
  std::string text;
};

struct Location {
  std::shared_ptr<const Source> source;
  size_t offset = 0;

  size_t line() const;
  /// "name:line"
  std::string label() const;
  Location advanced(size_t bytes) const { return {source, offset + bytes}; }
};

/// `name` is what messages call it: a path, or a flag.
Location start_of_text(std::string name, std::string text);

/// Bad usage or input: exit status 2. With a location, the message shows the line and a caret.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& where, const std::string& message);
};

/// Whether a long name is two slips of the finger at most from another.
bool is_misspelling_of(std::string_view given, std::string_view name);

/// "unknown KIND 'given'; did you mean 'nearest'?", with all the valid names if they are few.
std::string unknown_name(std::string_view kind, std::string_view given, const Strings& valid);

}  // namespace attest
