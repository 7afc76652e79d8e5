#pragma once

#include <functional>
#include <variant>

#include "base/input_error.h"
#include "model/case.h"

namespace attest {

/// Integers, booleans and choices (by index) are held as numbers.
using Value = std::variant<double, std::string>;

/// One row of the table from which YAML reading, ids, conditions and the reference page follow.
struct Parameter {
  enum class Kind { integer, real, boolean, choice, text };

  /// A trigger is what a case tests, such as a length or a layout. A carrier, such as the type, had to be something. A
  /// feature changes the mathematics or the call. An edge is where the mathematics is silent, and APIs differ.
  enum class Role { trigger, carrier, feature, edge };

  std::string name;
  std::string meaning;
  Role role = Role::trigger;
  bool is_data = false;  ///< A length or a value. A kernel is built for the other parameters, and then takes any data.
  std::string worker_feature;  ///< What a worker's hello must list to get a case that sets it.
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

  bool is_set_in(const Case& c) const { return get(c) != default_in(c); }
  /// Throws InputError.
  Value parse(std::string_view text, const Location& where) const;
  std::string print(const Value& value) const;
  /// Such as "an integer from 0 to 64".
  std::string domain() const;
};

const std::vector<Parameter>& parameters();
Strings parameter_names();

/// The first feature or edge that the case sets and that is not among the `handled` parameters, or nothing. Each part
/// of attest that computes with a case lists what it handles, so it refuses a new one.
std::string first_unhandled(const Case& c, const Strings& handled);

std::optional<size_t> find_parameter(std::string_view name);
/// Throws InputError, with the nearest name.
size_t parameter_index(std::string_view name, const Location& where);

}  // namespace attest
