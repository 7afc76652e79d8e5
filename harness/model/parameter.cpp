#include "model/parameter.h"

#include "base/format.h"

namespace attest {
namespace {

Value parse_choice(const Parameter& parameter, std::string_view text, const Location& where) {
  std::string word = lowercase(text);
  for (const std::string_view library : {"torch.", "np.", "numpy."}) {
    if (word.starts_with(library)) word.erase(0, library.size());
  }
  if (const auto truth = parse_boolean(word); truth && !contains(parameter.choices, word)) {
    word = *truth ? "true" : "false";
  }
  if (!contains(parameter.choices, word)) std::ranges::replace(word, '-', '_');
  if (const auto other = parameter.spellings.find(word); other != parameter.spellings.end()) word = other->second;
  const auto found = std::ranges::find(parameter.choices, word);
  if (found == parameter.choices.end()) throw InputError(where, unknown_name(parameter.name, text, parameter.choices));
  return static_cast<double>(found - parameter.choices.begin());
}

}  // namespace

Value Parameter::parse(std::string_view text, const Location& where) const {
  text = trimmed(text);
  if (kind == Kind::choice) return parse_choice(*this, text, where);
  if (kind == Kind::text) return text.empty() ? "" : canonical(text, where);
  if (kind == Kind::boolean) {
    if (const auto truth = parse_boolean(text)) return *truth ? 1.0 : 0.0;
  } else if (const auto number = parse_number(text)) {
    if (*number >= min && *number <= max && (kind == Kind::real || *number == std::floor(*number))) return *number;
  }
  throw InputError(where, formatted("{} must be {}, found '{}'", name, domain(), printable(text.substr(0, 80))));
}

std::string Parameter::print(const Value& value) const {
  if (kind == Kind::text) return std::get<std::string>(value);
  const double number = std::get<double>(value);
  if (kind == Kind::choice) return choices[static_cast<size_t>(number)];
  if (kind == Kind::boolean) return number != 0 ? "true" : "false";
  return shortest(number);
}

std::string Parameter::domain() const {
  if (kind == Kind::choice) return joined(choices, ", ");
  if (kind == Kind::boolean) return "true or false";
  if (kind == Kind::text) return "text";
  return formatted("{} from {} to {}", kind == Kind::real ? "a number" : "an integer", shortest(min), shortest(max));
}

Strings parameter_names() {
  Strings names;
  for (const Parameter& parameter : parameters()) names.push_back(parameter.name);
  return names;
}

std::string first_unhandled(const Case& c, const Strings& handled) {
  for (const Parameter& parameter : parameters()) {
    const bool needs_handling = parameter.role == Parameter::Role::feature || parameter.role == Parameter::Role::edge;
    if (needs_handling && parameter.is_set_in(c) && !contains(handled, parameter.name)) return parameter.name;
  }
  return "";
}

std::optional<size_t> find_parameter(std::string_view name) {
  const auto found = std::ranges::find(parameters(), name, &Parameter::name);
  return found == parameters().end() ? std::nullopt : std::optional<size_t>(found - parameters().begin());
}

size_t parameter_index(std::string_view name, const Location& where) {
  if (const auto index = find_parameter(name)) return *index;
  throw InputError(where, unknown_name("parameter", name, parameter_names()));
}

}  // namespace attest
