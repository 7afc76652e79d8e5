#pragma once

#include "audit/audit.h"
#include "base/members.h"
#include "protocol/json_fields.h"

// The JSON names of an audit's parts.
namespace attest {

void fields(Finding& finding, auto&& field) { members_of(finding, field); }
void fields(RuleSummary& rule, auto&& field) { members_of(rule, field); }
void fields(ArchSummary& arch, auto&& field) { members_of(arch, field); }
void fields(ListSummary& list, auto&& field) { members_of(list, field); }
void fields(Audit& audit, auto&& field) { members_of(audit, field, {"lanes", "rules", "arches", "lists", "findings"}); }

}  // namespace attest
