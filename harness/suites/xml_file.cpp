#include "suites/xml_file.h"

#include <boost/property_tree/xml_parser.hpp>
#include <sstream>
#include <utility>

#include "base/format.h"

namespace attest {
namespace {

// The parser recurses, and takes any end tag for the one that is due, so the tags are checked before it sees them.
void check_tags(const Location& file) {
  constexpr size_t max_depth = 64;
  const std::string_view text = file.source->text;
  std::vector<std::string_view> open;
  const auto past = [&](std::string_view end, size_t from) {
    const size_t at = text.find(end, from);
    return at == std::string_view::npos ? at : at + end.size();
  };
  for (size_t at = 0; (at = text.find('<', at)) != std::string_view::npos;) {
    const std::string_view tag = text.substr(at);
    if (tag.starts_with("<!") || tag.starts_with("<?")) {
      at = past(tag.starts_with("<!--") ? "-->" : tag.starts_with("<![CDATA[") ? "]]>" : ">", at);
      continue;
    }
    const size_t start = std::exchange(at, text.find_first_of("\"'>", at));
    while (at < text.size() && text[at] != '>') at = text.find_first_of("\"'>", past(text.substr(at, 1), at + 1));
    if (at >= text.size()) break;
    const size_t first = tag.starts_with("</") ? 2 : 1;
    const std::string_view name = tag.substr(first, tag.find_first_of(" \t\n/>", first) - first);
    if (first == 2 && (open.empty() || open.back() != name))
      throw InputError(file.advanced(start), open.empty() ? "this end tag closes nothing"
                                                          : formatted("expected </{}>", printable(open.back())));
    if (first == 2) open.pop_back();
    if (first == 1 && text[at - 1] != '/') open.push_back(name);
    if (open.size() > max_depth)
      throw InputError(file.advanced(start), formatted("nested deeper than {} levels", max_depth));
  }
  if (!open.empty()) {
    throw InputError(
        file.advanced(text.find_last_not_of(" \t\n")),
        formatted("the file ends inside <{}>; was its test run killed, or the disk full?", printable(open.back())));
  }
}

void lowercase_names(XmlElement& element) {
  XmlElement renamed(element.data());
  for (auto& [name, child] : element) {
    lowercase_names(child);
    renamed.push_back({lowercase(name), {}})->second.swap(child);
  }
  element.swap(renamed);
}

// The parser would keep both values, and give the first.
void refuse_repeated_attributes(const XmlElement& element, const Location& file) {
  for (const auto& [tag, child] : element) {
    refuse_repeated_attributes(child, file);
    if (tag != "<xmlattr>") continue;
    for (const auto& [name, value] : child) {
      if (child.count(name) == 1) continue;
      throw InputError(printable(formatted("{}: the attribute '{}' is repeated in the element named '{}'",
                                           file.source->name, name, child.get("name", ""))));
    }
  }
}

}  // namespace

XmlElement parse_xml(const Location& file) {
  check_tags(file);
  std::istringstream stream(file.source->text);
  XmlElement root;
  try {
    read_xml(stream, root, boost::property_tree::xml_parser::no_comments);
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw InputError(formatted("{}:{}: invalid XML: {}", file.source->name, error.line(), error.message()));
  }
  lowercase_names(root);
  refuse_repeated_attributes(root, file);
  return root;
}

std::string attribute(const XmlElement& element, const std::string& name) {
  return element.get("<xmlattr>." + name, "");
}

bool has_attribute(const XmlElement& element, const std::string& name) {
  return element.get_child_optional("<xmlattr>." + name).has_value();
}

}  // namespace attest
