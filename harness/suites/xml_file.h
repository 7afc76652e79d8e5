#pragma once

#include <boost/property_tree/ptree.hpp>

#include "base/input_error.h"

namespace attest {

using XmlElement = boost::property_tree::ptree;

/// The document, with the names of its elements and attributes in lower case. Throws InputError.
XmlElement parse_xml(const Location& file);

/// Empty if the element lacks it.
std::string attribute(const XmlElement& element, const std::string& name);
bool has_attribute(const XmlElement& element, const std::string& name);

}  // namespace attest
