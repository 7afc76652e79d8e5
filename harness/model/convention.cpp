#include "model/convention.h"

#include "base/format.h"

namespace attest {
namespace {

std::string plain_word(std::string_view text) {
  std::string word = lowercase(trimmed(text));
  std::ranges::replace(word, '-', '_');
  return word;
}

}  // namespace

bool has_zero_size(const Case& c) {
  return std::min({c.batch, c.q_heads, c.q_len, c.kv_len, c.head_dim, c.v_head_dim}) == 0;
}

const std::vector<Convention>& all_conventions() {
  static const std::vector<Convention> table = {
      {"empty_rows", {"zero", "nan", "any"}, "a query that sees no key"},
      {"nonfinite_inputs", {"propagate", "any"}, "a NaN or an infinity in the inputs"},
      {"nonpositive_scale", {"checked", "any"}, "a scale of 0 or less", [](const Case& c) { return c.scale <= 0; }},
      {"zero_sizes", {"checked", "any"}, "a size of 0", has_zero_size},
      {"invalid_calls",
       {"checked", "any"},
       "an invalid call",
       [](const Case& c) { return c.invalid != Invalid::none; }},
  };
  return table;
}

const Convention* find_convention(std::string_view name) {
  const auto found = std::ranges::find(all_conventions(), name, &Convention::name);
  return found == all_conventions().end() ? nullptr : &*found;
}

Conventions parse_conventions(const Strings& lists) {
  Strings names;
  for (const Convention& convention : all_conventions()) names.emplace_back(convention.name);
  Conventions conventions;
  for (const std::string& list : lists) {
    for (const std::string& setting : split(list, ',')) {
      const Strings parts = split(setting, '=');
      if (parts.size() != 2)
        throw InputError(
            formatted("a convention is NAME=VALUE, such as empty_rows=any; found '{}'", printable(setting)));
      const std::string name = plain_word(parts[0]), value = plain_word(parts[1]);
      const Convention* convention = find_convention(name);
      if (convention == nullptr) throw InputError(unknown_name("convention", parts[0], names));
      if (!contains(convention->values, value))
        throw InputError(unknown_name("value of " + name, parts[1], convention->values));
      conventions[name] = value;
      if (value == convention->values.front()) conventions.erase(name);
    }
  }
  return conventions;
}

std::string convention_leaving_out(const Case& c, const Conventions& conventions) {
  for (const Convention& convention : all_conventions()) {
    if (convention.leaves_out != nullptr && conventions.contains(convention.name) && convention.leaves_out(c))
      return convention.name;
  }
  return "";
}

}  // namespace attest
