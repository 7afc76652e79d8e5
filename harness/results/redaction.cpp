#include "results/redaction.h"

#include "base/secrets.h"
#include "model/case.h"
#include "results/json_fields.h"
#include "system/parallel.h"

namespace attest {
namespace {

template <class T>
void redact_texts(T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (!value.empty()) value = redacted(std::move(value));
  } else if constexpr (Optional<T>) {
    if (value) redact_texts(*value);
  } else if constexpr (Converted<T>) {
    auto stored = value.stored();
    redact_texts(stored);
    value.restore(stored);
  } else if constexpr (Record<T>) {
    fields(value, [](std::string_view, auto& field, auto...) { redact_texts(field); });
  } else if constexpr (Dictionary<T>) {
    for (auto [key, item] : std::exchange(value, {})) {
      redact_texts(item);
      value.emplace(redacted(key), std::move(item));
    }
  } else if constexpr (List<T>) {
    for (auto& item : value) redact_texts(item);
  }
}

// A case id is attest's own, and must still parse if some password happens to be one of its words.
void redact_unless_case_id(std::string& id) {
  if (!enum_from<Op>(id.substr(0, id.find(':')))) redact_texts(id);
}

}  // namespace

void redact(RunInfo& run) { redact_texts(run); }

void redact(Lane& lane) { redact_texts(lane); }

void redact(Group& group) {
  Strings cases = std::exchange(group.cases, {});
  redact_texts(group);
  std::ranges::for_each(cases, redact_unless_case_id);
  group.cases = std::move(cases);
}

void redact(Result& result) {
  std::string id = std::exchange(result.case_id, {});
  Strings sequence = std::exchange(result.sequence, {});
  redact_texts(result);
  redact_unless_case_id(id);
  result.case_id = std::move(id);
  result.sequence = std::move(sequence);
}

void redact(Report& report) {
  redact(report.run);
  for (Lane& lane : report.lanes) redact(lane);
  for (Group& group : report.groups) redact(group);
  parallel_for(report.results.size(), core_count(), [&](size_t i, size_t) { redact(report.results[i]); });
}

}  // namespace attest
