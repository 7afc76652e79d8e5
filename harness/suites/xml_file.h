#pragma once

#include "base/input_error.h"
#include "protocol/messages.h"

namespace attest {

/// The names of elements and attributes are in lower case.
struct XmlElement {
  std::string tag;
  Location where;
  TextMap attributes;
  std::string text;
  std::vector<XmlElement> children;

  /// Empty if the element lacks it.
  std::string attribute(const std::string& name) const { return attributes.contains(name) ? attributes.at(name) : ""; }
  size_t count(const std::string& child) const { return std::ranges::count(children, child, &XmlElement::tag); }
};

/// The root element. Throws InputError.
XmlElement parse_xml(const Location& file);

}  // namespace attest
