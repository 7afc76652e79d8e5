#pragma once

#include "expect/rule.h"

namespace attest {

/// An earlier commit's rules are read as they were, placeholders and all.
enum class Placeholders { refuse, allow };

/// These throw InputError.
Expectations read_rule_file(const Location& file, Vocabulary vocabulary,
                            Placeholders placeholders = Placeholders::refuse);
/// From a file, or from every YAML file under a folder.
Expectations load_expectations(const Path& path, const Vocabulary& vocabulary,
                               Placeholders placeholders = Placeholders::refuse);
void refuse_placeholder(const std::string& issue, const Location& where);

}  // namespace attest
