// Recursive descent, with Python's precedence.
#include <algorithm>

#include "base/format.h"
#include "expr/term.h"

namespace attest {
namespace {

using Kind = Term::Kind;
using Operators = std::initializer_list<std::pair<std::string_view, Kind>>;

constexpr int max_depth = 200;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

class Parser {
 public:
  Parser(std::string_view text, Location start) : text_(text), start_(std::move(start)) {}

  Term parse() {
    Term term = disjunction();
    if (at_end()) return term;
    for (const auto& [given, wanted] : {std::pair{"=", "=="}, {"&", "and"}, {"|", "or"}, {",", "and"}}) {
      if (text_.substr(at_).starts_with(given)) fail(formatted("unexpected '{}'; did you mean '{}'?", given, wanted));
    }
    fail("expected 'and', 'or', a comparison or the end of the condition");
  }

 private:
  [[noreturn]] void fail(const std::string& message) const { throw InputError(start_.advanced(at_), message); }

  bool at_end() {
    while (at_ < text_.size()) {
      const bool no_break_space = text_.substr(at_).starts_with("\u00a0");
      if (!no_break_space && std::isspace(static_cast<unsigned char>(text_[at_])) == 0) break;
      at_ += no_break_space ? 2 : 1;
    }
    return at_ == text_.size();
  }

  bool accept(std::string_view token) {
    if (at_end() || lowercase(text_.substr(at_, token.size())) != token) return false;
    const size_t end = at_ + token.size();
    if (is_word_character(token.back()) && end < text_.size() && is_word_character(text_[end])) return false;
    last_end_ = at_ = end;
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(formatted("expected '{}'", token));
  }

  const Kind* accept_any(Operators operators) {
    const auto found = std::ranges::find_if(operators, [&](const auto& entry) { return accept(entry.first); });
    return found == operators.end() ? nullptr : &found->second;
  }

  size_t position() {
    at_end();
    return at_;
  }

  Term node(Kind kind, size_t begin, std::vector<Term> operands) const {
    return {.kind = kind, .begin = begin, .end = last_end_, .operands = std::move(operands)};
  }

  Term nested(Term (Parser::*rule)()) {
    if (++depth_ > max_depth) fail(formatted("nested deeper than {} levels", max_depth));
    Term term = (this->*rule)();
    --depth_;
    return term;
  }

  // `a or b or c` is one node, so that long lists make no deep tree.
  Term series(std::string_view word, Kind kind, Term (Parser::*operand)()) {
    const size_t begin = position();
    std::vector<Term> operands;
    do operands.push_back((this->*operand)());
    while (accept(word));
    return operands.size() == 1 ? std::move(operands[0]) : node(kind, begin, std::move(operands));
  }

  Term arithmetic(Operators operators, Term (Parser::*operand)()) {
    const size_t begin = position();
    Term left = (this->*operand)();
    for (int length = 0; const Kind* kind = accept_any(operators); ++length) {
      if (length == max_depth) fail(formatted("more than {} operators in a row", max_depth));
      left = node(*kind, begin, {std::move(left), (this->*operand)()});
    }
    return left;
  }

  Term disjunction() { return series("or", Kind::logical_or, &Parser::conjunction); }
  Term conjunction() { return series("and", Kind::logical_and, &Parser::negation); }
  Term sum() { return arithmetic({{"+", Kind::add}, {"-", Kind::subtract}}, &Parser::product); }
  Term product() {
    return arithmetic({{"*", Kind::multiply}, {"/", Kind::divide}, {"%", Kind::modulo}}, &Parser::atom);
  }

  Term negation() {
    const size_t begin = position();
    return accept("not") ? node(Kind::logical_not, begin, {nested(&Parser::negation)}) : comparison();
  }

  Term comparison() {
    const Operators operators = {{"==", Kind::equal},       {"!=", Kind::unequal},  {"<=", Kind::at_most},
                                 {"<", Kind::less},         {">=", Kind::at_least}, {">", Kind::greater},
                                 {"matches", Kind::matches}};
    const size_t begin = position();
    Term left = sum();
    if (accept("in")) return membership(Kind::in, begin, std::move(left));
    if (accept("not")) {
      expect("in");
      return membership(Kind::not_in, begin, std::move(left));
    }
    std::vector<Term> links;  // 1 < x < 5 means 1 < x and x < 5.
    while (const Kind* kind = accept_any(operators)) {
      Term right = sum();
      links.push_back(node(*kind, links.empty() ? begin : left.begin, {left, right}));
      left = std::move(right);
    }
    if (links.size() > 1) return node(Kind::logical_and, begin, std::move(links));
    return links.empty() ? std::move(left) : std::move(links[0]);
  }

  Term membership(Kind kind, size_t begin, Term left) {
    const bool round = accept("(");
    if (!round) expect("[");
    const std::string_view closing = round ? ")" : "]";
    std::vector<Term> operands = {std::move(left), sum()};
    while (!accept(closing)) {
      if (!accept(",")) fail(formatted("expected ',' or '{}'", closing));
      if (!at_end() && text_[at_] != closing[0]) operands.push_back(sum());
    }
    return node(kind, begin, std::move(operands));
  }

  Term atom() {
    const size_t begin = position();
    if (accept("-")) return node(Kind::negate, begin, {nested(&Parser::atom)});
    if (accept("(")) {
      Term inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    for (const auto& [open, close] : {std::pair{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}) {
      if (accept(open)) return quoted(begin, close);
    }
    return word_or_number();
  }

  Term quoted(size_t begin, std::string_view closing) {
    const size_t end = text_.find(closing, at_);
    if (end == std::string_view::npos) throw InputError(start_.advanced(begin), "this quote is not closed");
    const std::string content(text_.substr(at_, end - at_));
    last_end_ = at_ = end + closing.size();
    return {Kind::quoted, begin, at_, content};
  }

  Term word_or_number() {
    const size_t begin = at_;
    const auto exponent_sign = [&] {
      return (text_[at_] == '-' || text_[at_] == '+') && at_ > begin && std::tolower(text_[at_ - 1]) == 'e' &&
             parse_number(text_.substr(begin, at_ - 1 - begin));
    };
    while (at_ < text_.size() && (is_word_character(text_[at_]) || exponent_sign())) ++at_;
    if (at_ == begin) fail("expected a name, a number or a quoted text");
    last_end_ = at_;
    const std::string word(text_.substr(begin, at_ - begin));
    const auto number = parse_number(word);
    return {number ? Kind::number : Kind::word, begin, at_, word, number.value_or(0)};
  }

  std::string_view text_;
  Location start_;
  size_t at_ = 0;
  size_t last_end_ = 0;
  int depth_ = 0;
};

}  // namespace

Term parse_term(std::string_view text, const Location& start) { return Parser(text, start).parse(); }

}  // namespace attest
