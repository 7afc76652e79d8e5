#pragma once

#include "audit/audit.h"
#include "audit/known_cases.h"

// What a change gives up, compared with an earlier commit.
namespace attest {

/// Writes the YAML files that a commit has in `path`'s folder under `into`, and returns `path`'s counterpart there. It
/// does not exist if the commit lacks it. Throws InputError.
Path export_from_git(const std::string& ref, const Path& path, const Path& into);

/// For each rule, the cases that it lets through and no earlier rule did; and each requirement that is gone or weaker.
/// Lanes are imagined if none is `given`.
Findings rules_given_up(const Expectations& before, const Expectations& now, KnownCases& known_cases,
                        const std::vector<AuditedLane>& given, const Vocabulary& vocabulary);

std::optional<Finding> cases_given_up(const Strings& before, const Strings& now, const std::string& source);

}  // namespace attest
