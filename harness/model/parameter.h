#pragma once

#include <functional>
#include <variant>

#include "model/case.h"
#include "text/input_error.h"

namespace attest {

/// Integers, booleans and choices (by index) are held as numbers.
using Value = std::variant<double, std::string>;

/// One row of the table from which YAML reading, ids, conditions and the reference page follow.
struct Parameter {
  enum class Kind { integer, real, boolean, choice, text };

  /// A kernel is built for a form, such as a type or a feature, and then takes any lengths and values.
  enum class Role { form, length, value };

  std::string name;
  std::string meaning;
  Role role = Role::form;
  Kind kind = Kind::integer;
  Strings choices;
  TextMap spellings;  ///< Other accepted words for the choices.
  double min = 0;
  double max = 0;
  std::function<Value(const Case&)> get;
  std::function<void(Case&, const Value&)> set;
  /// It may depend on parameters that come earlier in the table.
  std::function<Value(const Case&)> default_in;
  std::string default_text;
  /// Where it does not apply it keeps its default, so that equal problems have equal ids.
  bool (*applies)(const Case&) = [](const Case&) { return true; };
  std::string needs;  ///< When it applies, in words; empty for always.
  std::string (*canonical)(std::string_view, const Location&) = nullptr;  ///< Reads a text.

  /// Throws InputError.
  Value parse(std::string_view text, const Location& where) const;
  std::string print(const Value& value) const;
  /// Such as "an integer from 0 to 64".
  std::string domain() const;
};

const std::vector<Parameter>& parameters();
Strings parameter_names();
std::optional<size_t> find_parameter(std::string_view name);
/// Throws InputError, with the nearest name.
size_t parameter_index(std::string_view name, const Location& where);

}  // namespace attest
