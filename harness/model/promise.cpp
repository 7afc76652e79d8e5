#include "model/promise.h"

#include "base/input_error.h"

namespace attest {

Promises parse_promises(const Strings& lists) {
  Promises promises;
  for (const std::string& list : lists) {
    for (const std::string& name : split(list, ',')) {
      std::string word = lowercase(trimmed(name));
      std::ranges::replace(word, '-', '_');
      const std::optional<Promise> promise = enum_from<Promise>(word);
      if (!promise) throw InputError(unknown_name("promise", name, names_of<Promise>()));
      promises.insert(*promise);
    }
  }
  return promises;
}

}  // namespace attest
