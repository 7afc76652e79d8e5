#include "suites/xml_file.h"

#include <expat.h>

#include "base/format.h"

namespace attest {
namespace {

constexpr size_t max_xml_depth = 64;

struct XmlTree {
  Location start;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{XML_ParserCreate("UTF-8"), XML_ParserFree};
  std::vector<XmlElement> open = {{}};  ///< The first stands for the document.

  Location place() const { return start.advanced(std::max<XML_Index>(XML_GetCurrentByteIndex(parser.get()), 0)); }
};

void begin_element(void* data, const char* tag, const char** attributes) {
  XmlTree& tree = *static_cast<XmlTree*>(data);
  XmlElement& element = tree.open.emplace_back(XmlElement{lowercase(tag), tree.place()});
  for (; *attributes != nullptr; attributes += 2) element.attributes[lowercase(attributes[0])] = attributes[1];
  if (tree.open.size() > max_xml_depth + 1) XML_StopParser(tree.parser.get(), XML_FALSE);
}

void end_element(void* data, const char* /*tag*/) {
  std::vector<XmlElement>& open = static_cast<XmlTree*>(data)->open;
  open[open.size() - 2].children.push_back(std::move(open.back()));
  open.pop_back();
}

void add_text(void* data, const char* text, int length) {
  static_cast<XmlTree*>(data)->open.back().text.append(text, length);
}

std::string describe_fault(XML_Error fault, const std::string& open_tag) {
  if (fault == XML_ERROR_ABORTED) return formatted("nested deeper than {} levels", max_xml_depth);
  if (fault == XML_ERROR_TAG_MISMATCH) return formatted("expected </{}>", open_tag);
  const bool is_cut =
      fault == XML_ERROR_NO_ELEMENTS || fault == XML_ERROR_UNCLOSED_TOKEN || fault == XML_ERROR_UNCLOSED_CDATA_SECTION;
  if (is_cut) return formatted("the file ends inside <{}>; was its test run killed, or the disk full?", open_tag);
  return formatted("invalid XML: {}", XML_ErrorString(fault));
}

}  // namespace

XmlElement parse_xml(const Location& file) {
  // XML forbids control characters, but some runners pass on the colours of a test's output.
  const Location clean = start_of_text(file.source->name, printable(file.source->text));
  const std::string_view text = trimmed(clean.source->text);
  XmlTree tree{clean.advanced(text.data() - clean.source->text.data())};
  XML_Parser parser = tree.parser.get();
  XML_SetUserData(parser, &tree);
  XML_SetElementHandler(parser, begin_element, end_element);
  XML_SetCharacterDataHandler(parser, add_text);
  if (XML_Parse(parser, text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK)
    throw InputError(tree.place(), describe_fault(XML_GetErrorCode(parser), tree.open.back().tag));
  return std::move(tree.open.front().children.front());
}

}  // namespace attest
