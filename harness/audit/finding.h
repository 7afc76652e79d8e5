#pragma once

#include "audit/audit.h"
#include "expect/rule.h"

namespace attest {

inline Finding problem(Finding::Kind kind, const Rule& rule, std::string message, std::string suggestion = "") {
  return {kind, true, rule.id, rule.location.label(), std::move(message), std::move(suggestion)};
}

inline Finding advice(Finding::Kind kind, const Rule& rule, std::string message, std::string suggestion = "") {
  return {kind, false, rule.id, rule.location.label(), std::move(message), std::move(suggestion)};
}

}  // namespace attest
