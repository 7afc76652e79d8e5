#include "expr/type_check.h"

#include <fnmatch.h>

#include "base/format.h"
#include "base/secrets.h"
#include "expr/version.h"
#include "model/parameter.h"

namespace attest {
namespace {

using Kind = Term::Kind;
using Type = Term::Type;

Type type_of(const Parameter& parameter) {
  constexpr Type types[] = {Type::number, Type::number, Type::boolean, Type::choice, Type::text};
  return types[static_cast<int>(parameter.kind)];
}

const char* described(Type type) {
  return std::array{
      "a value", "true or false", "a number", "a choice", "a quoted text", "a version"}[static_cast<int>(type)];
}

class Checker {
 public:
  Checker(const Vocabulary& vocabulary, const Location& start) : vocabulary_(vocabulary), start_(start) {}

  void require(Term& term, Type type) {
    check(term);
    if (type == Type::boolean && term.type == Type::choice && term.operands.empty()) {
      fail(term,
           formatted("expected a condition, such as {} != {}", term.text, parameters()[term.parameter].choices[0]));
    }
    if (term.type != type)
      fail(term, formatted("expected {}, found {}", type == Type::boolean ? "a condition" : described(type),
                           described(term.type)));
  }

 private:
  [[noreturn]] void fail(const Term& term, const std::string& message) const {
    throw InputError(start_.advanced(term.begin), message);
  }

  bool resolve_name(Term& term) const {
    const std::string name = lowercase(term.text);
    if (const auto index = find_parameter(name)) {
      term = {Kind::parameter, term.begin, term.end, name, 0, {}, type_of(parameters()[*index]), *index};
    } else if (const auto fact = vocabulary_.facts.find(name); fact != vocabulary_.facts.end()) {
      term = {Kind::fact, term.begin, term.end, name, 0, {}, fact->second.type};
    } else if (vocabulary_.environment && name.starts_with("env.") && name.size() > 4) {
      if (looks_secret(name.substr(4)))
        fail(term, "this variable looks like a secret, and a report would record its value");
      term = {Kind::fact, term.begin, term.end, "env." + term.text.substr(4), 0, {}, Type::text};
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void fail_on_name(const Term& term) const {
    Strings names = parameter_names();
    for (const auto& [name, fact] : vocabulary_.facts) names.push_back(name);
    fail(term, unknown_name("name", term.text, names));
  }

  void check(Term& term) {
    if (term.type != Type::unknown) return;
    if (term.kind == Kind::word) {
      if (resolve_name(term)) return;
      const std::string word = lowercase(term.text);
      if (word != "true" && word != "false") fail_on_name(term);
      term = {Kind::number, term.begin, term.end, word, word == "true" ? 1.0 : 0.0, {}, Type::boolean};
    } else if (term.is_comparison()) {
      check_comparison(term);
      term.type = Type::boolean;
    } else {
      term.type = term.is_logical() ? Type::boolean : term.kind == Kind::quoted ? Type::text : Type::number;
      for (Term& operand : term.operands) require(operand, term.type);
    }
  }

  // The named side gives the other side its meaning: `bf16` is a dtype, and 2.10 a version.
  void check_comparison(Term& term) {
    const auto is_constant = [&](Term& side) {
      return side.kind == Kind::word ? !resolve_name(side) : side.kind == Kind::number || side.kind == Kind::quoted;
    };
    auto& sides = term.operands;
    Term& subject = sides.size() == 2 && is_constant(sides[0]) && !is_constant(sides[1]) ? sides[1] : sides[0];
    check(subject);
    for (Term& side : sides) {
      if (&side == &subject) continue;
      if (term.kind == Kind::matches) {
        check_pattern(subject, side);
      } else if (subject.type != Type::number && subject.type != Type::boolean && is_value_of(subject, side)) {
        adopt(subject, side);
      } else {
        require(side, subject.type);
        if (subject.type == Type::choice && choices(subject) != choices(side))
          fail(side, "these have no value in common");
      }
    }
    const bool ordered = term.kind >= Kind::less && term.kind <= Kind::at_least;
    if (ordered && subject.type != Type::number && subject.type != Type::version) {
      fail(subject, "only numbers and versions have an order; use ==, != or in");
    }
  }

  static const Strings& choices(const Term& term) { return parameters()[term.parameter].choices; }

  bool is_value_of(const Term& subject, Term& side) const {
    if (side.kind != Kind::word) return side.kind == Kind::number || side.kind == Kind::quoted;
    if (subject.type == Type::choice && contains(choices(subject), side.text)) return true;
    if (resolve_name(side)) return false;
    if (subject.type == Type::text) fail(side, formatted("a text needs quotes: \"{}\"", side.text));
    return true;
  }

  const Strings& allowed_texts(const Term& subject) const {
    static const Strings any;
    const auto fact = vocabulary_.facts.find(subject.text);
    return subject.kind == Kind::fact && fact != vocabulary_.facts.end() ? fact->second.values : any;
  }

  static bool is_own_backend(const Term& subject, const std::string& text) {
    return subject.text == "backend" && (text.starts_with("python:") || text.starts_with("exec:"));
  }

  void adopt(const Term& subject, Term& value) const {
    value.type = subject.type;
    value.kind = subject.type == Type::choice ? Kind::number : Kind::quoted;
    if (subject.type == Type::choice) {
      value.number = std::get<double>(parameters()[subject.parameter].parse(value.text, start_.advanced(value.begin)));
    } else if (subject.type == Type::version) {
      if (!is_version(value.text))
        fail(value, formatted("expected a version such as \"2.14\", found '{}'", value.text));
    } else if (const Strings& allowed = allowed_texts(subject); !allowed.empty()) {
      if (!contains(allowed, value.text) && !is_own_backend(subject, value.text)) {
        fail(value, unknown_name(subject.text, value.text, allowed));
      }
    } else if (subject.text == "arch" && contains(value.text, ":")) {
      fail(value, "arch has no suffix; write only the part before ':'");
    }
  }

  void check_pattern(const Term& subject, Term& pattern) {
    if (subject.type != Type::text && subject.type != Type::version) fail(subject, "only a text can match a pattern");
    require(pattern, Type::text);
    const Strings& allowed = allowed_texts(subject);
    const auto fits = [&](const std::string& text) { return fnmatch(pattern.text.c_str(), text.c_str(), 0) == 0; };
    const bool may_fit_own =
        pattern.text.starts_with('*') || pattern.text.starts_with("python") || pattern.text.starts_with("exec");
    if (!allowed.empty() && std::ranges::none_of(allowed, fits) && !(subject.text == "backend" && may_fit_own)) {
      fail(pattern, unknown_name(subject.text, pattern.text, allowed));
    }
  }

  const Vocabulary& vocabulary_;
  const Location& start_;
};

}  // namespace

void check_types(Term& term, const Vocabulary& vocabulary, const Location& start) {
  Checker(vocabulary, start).require(term, Type::boolean);
}

}  // namespace attest
