#pragma once

#include "base/splice.h"
#include "base/yaml.h"

// Changes to a YAML file's text that leave the rest of it as it is. Each throws InputError if the layout defeats it.
namespace attest {

/// Quoted only if it must be.
std::string yaml_scalar(const std::string& text, bool in_brackets = false);

/// Adds an item to the list under a top-level key, which is made if it is missing. `lines` are not yet indented.
Splice append_item(const YamlNode& root, const std::string& key, const Strings& lines);

/// Adds words to the list under a top-level key.
std::vector<Splice> append_words(const YamlNode& root, const std::string& key, const Strings& words);

/// Removes the lines of an item of a list.
Splice remove_item(const YamlNode& item);

/// Gives a map's key another text, in the style of the old one.
std::vector<Splice> replace_value(const YamlNode& map, const std::string& key, const std::string& replacement);

}  // namespace attest
