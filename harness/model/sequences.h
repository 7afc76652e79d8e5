#pragma once

#include "base/input_error.h"

namespace attest {

/// Of one sequence. Its keys include those of its own queries.
struct Lengths {
  int64_t queries = 0;
  int64_t keys = 0;

  bool operator==(const Lengths&) const = default;
};

/// The sequences of a serving step. `5/77+3x1/300+20x1/1..20` is a draft, three equal decodes, and twenty whose keys
/// rise evenly.
class Sequences {
 public:
  Sequences() = default;
  explicit Sequences(const std::vector<Lengths>& all);
  /// Throws InputError.
  static Sequences parse(std::string_view text, const Location& where = {});

  bool operator==(const Sequences&) const = default;
  bool empty() const { return runs_.empty(); }
  int64_t size() const;
  Lengths operator[](int64_t index) const;
  std::vector<Lengths> all() const;
  /// The most queries, and the most keys, of any.
  Lengths longest() const;
  bool have_equal_queries() const;
  std::string text() const;

 private:
  struct Run {
    int64_t count = 1;
    int64_t queries = 0;
    int64_t first_keys = 0;
    int64_t last_keys = 0;

    bool operator==(const Run&) const = default;
    Lengths at(int64_t index) const;
  };

  void append(const Run& run);

  std::vector<Run> runs_;
};

}  // namespace attest
