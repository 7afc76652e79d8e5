#pragma once

#include "base/named_enum.h"
#include "base/strings.h"
#include "protocol/messages.h"

// What triage learns about a failure.
namespace attest {

BOOST_DEFINE_ENUM_CLASS(Cause, deterministic, flaky, order_dependent);

struct Reruns {
  int failed = 0;
  int runs = 0;

  bool count(bool fails) {
    failed += fails;
    ++runs;
    return fails;
  }
};

struct TriageRecord {
  Reruns alone;
  Reruns in_order;       ///< After its predecessors, or after those that it needs.
  int replays = 0;       ///< The fresh processes that it took.
  bool settled = false;  ///< If not, the cause and the sequence are the best answer so far.
  TextMap settings;      ///< Without these, it passes. Keys are env.NAME or numerics.NAME.
  std::string note;

  bool failed_again() const { return alone.failed + in_order.failed > 0; }
};

}  // namespace attest
