#pragma once

#include "base/input_error.h"
#include "model/case.h"

// APIs differ where the mathematics is silent, or where nobody calls them. A lane has a convention for each such edge.
namespace attest {

struct Convention {
  const char* name;
  Strings values;    ///< The first is torch's, and the default. The last is `any`.
  const char* edge;  ///< In words.
  /// Under `any`, such a case is not called. Null if it is, and only some of its rows go unchecked.
  bool (*leaves_out)(const Case&) = nullptr;
};

const std::vector<Convention>& all_conventions();
/// Null if there is none of that name.
const Convention* find_convention(std::string_view name);

/// A lane's values that are not the default, by name.
using Conventions = TextMap;
/// From texts such as "empty_rows=any,zero_sizes=any"; a later value wins. Throws InputError.
Conventions parse_conventions(const Strings& lists);
/// The convention under which the case is not called, or nothing.
std::string convention_leaving_out(const Case& c, const Conventions& conventions);

bool has_zero_size(const Case& c);

}  // namespace attest
