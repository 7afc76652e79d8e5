#include "model/symptom.h"

#include "base/format.h"

namespace attest {

namespace {

bool ends_before_a_code(std::string_view text) {
  const std::string last_words = lowercase(text.substr(text.size() - std::min<size_t>(text.size(), 12)));
  const std::string word = last_words.substr(0, last_words.find_last_not_of(" =(#-") + 1);
  return word.ends_with("error") || word.ends_with("errno") || word.ends_with("code") || word.ends_with("code:") ||
         word.ends_with("status");
}

}  // namespace

// Digits that end a name, as in TF32 and bf16, are no number. Nor is an error's code.
std::string without_numbers(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size();) {
    const bool in_name = i > 0 && (std::isalnum(static_cast<unsigned char>(text[i - 1])) != 0);
    if (in_name || !is_digit(text[i]) || ends_before_a_code(plain)) {
      plain += text[i++];
      continue;
    }
    if (plain.ends_with(" -")) plain.pop_back();
    plain += 'N';
    const auto continues = [&](size_t at) {
      const bool joins = text[at] == '.' || ((text[at] == '-' || text[at] == '+') && text[at - 1] == 'e');
      return std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
             (joins && at + 1 < text.size() && is_digit(text[at + 1]));
    };
    while (i < text.size() && continues(i)) ++i;
  }
  return plain;
}

// Some releases of pytest give a whole traceback, with the error after an E. GoogleTest starts with FILE:LINE.
std::string headline_of(const Result& result) {
  const Strings lines = split(result.message, '\n');
  std::string_view line = lines.front();
  if (result.is_test() && lines.size() > 1) {
    const auto marked =
        std::ranges::find_if(lines, [](const std::string& each) { return trimmed(each).starts_with("E "); });
    const bool is_a_place = line == "unknown file" || (!contains(line, ": ") && parse_number(split(line, ':').back()));
    line = marked != lines.end() ? trimmed(*marked).substr(1) : is_a_place ? lines[1] : line;
  }
  return std::string(trimmed(line).substr(0, 160));
}

std::string whole_signature_of(const Result& result) {
  const std::string words = without_numbers(headline_of(result));
  const auto first_unprintable = std::ranges::mismatch(words, printable(words)).in1;
  return std::string(trimmed(std::string(words.begin(), first_unprintable)));
}

double measured_error(const Result& result) {
  double largest = 0;
  for (const TensorCheck& check : result.checks) {
    const double share = check.share_of_finite_elements();
    // Where the reference is 0 the bound is next to nothing, and any error at all would count as much as garbage.
    const bool has_no_scale = share > 0x1p53 && std::isfinite(check.max_abs_error);
    largest = std::max(largest, has_no_scale ? std::clamp(check.max_abs_error * 0x1p53, 0x1p53, share) : share);
  }
  return largest;
}

double wrong_part(const Result& result) {
  double largest = 0;
  for (const TensorCheck& check : result.checks) largest = std::max(largest, check.wrong.value_or(0));
  return largest;
}

bool is_beyond_measure(const Result& result) {
  if (!has_wrong_values(result.outcome)) return false;
  // Zeros in a later output follow from the first that is wrong.
  const auto wrong = std::ranges::find_if(result.checks, [](const TensorCheck& check) { return check.share() > 1; });
  return wrong == result.checks.end() || wrong->is_wrongly_zero();
}

std::string symptom_of(const Result& result) {
  std::string outcome = name_of(result.outcome);
  if (result.outcome == Outcome::timeout) return outcome;
  const auto wrong = std::ranges::find_if(result.checks, [](const TensorCheck& check) { return check.share() > 1; });
  if (has_wrong_values(result.outcome) && wrong != result.checks.end()) {
    const bool vanished = wrong->worst && std::isnan(wrong->worst->expected);
    return vanished ? "a non-finite input vanishes from " + wrong->tensor
                    : formatted("{} in {}", outcome, wrong->tensor);
  }
  const std::string words = without_numbers(headline_of(result));
  return words.empty() ? outcome : formatted("{}: {}", outcome, words);
}

bool has_the_symptom_of(const Result& result, const Result& failure) {
  if (!fail_alike(result.outcome, failure.outcome)) return false;
  if (has_wrong_values(result.outcome) || symptom_of(result) == symptom_of(failure)) return true;
  // A case of several calls first says which one failed.
  const std::string one = without_numbers(headline_of(result)), other = without_numbers(headline_of(failure));
  return one.ends_with(": " + other) || other.ends_with(": " + one);
}

}  // namespace attest
