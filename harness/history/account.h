#pragma once

#include "history/trend.h"
#include "render/document.h"

// What `attest history show` says.
namespace attest {

struct CaseAccount {
  std::string id;
  const Series* series = nullptr;
  Timeline timeline;
  Trend trend;
};

struct Account {
  std::vector<const Series*> series;
  std::vector<CaseAccount> cases;
  bool is_overview = false;  ///< No case was named, so `cases` are those that fail anew, flake or drift.
};

/// Of the lanes of that name, or of all. Throws InputError for a lane or a case that the history lacks.
Account give_account(History& history, const Strings& ids, const std::string& lane);

std::string to_json(const Account& account);
std::string render_account(const Account& account, Document::Style style, bool all);

}  // namespace attest
