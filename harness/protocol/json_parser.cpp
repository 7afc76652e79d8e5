#include "protocol/json_parser.h"

#include <sstream>

namespace attest {
namespace {

constexpr size_t max_json_depth = 64;

/// Takes the events of the library's parser.
struct JsonBuilder {
  std::istringstream stream;
  RepeatedKeys repeats;
  Json root;
  std::vector<Json*> open;
  Json* slot = &root;  ///< For the next value, unless that is in a list.

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }
  bool start_object(size_t /*size*/) { return begin(Json::object()); }
  bool start_array(size_t /*size*/) { return begin(Json::array()); }
  bool end_object() { return end_array(); }

  bool end_array() {
    open.pop_back();
    return true;
  }

  bool key(const std::string& name) {
    const size_t known = open.back()->size();
    slot = &(*open.back())[name];
    if (open.back()->size() > known || repeats == RepeatedKeys::allow) return true;
    throw JsonError("the key '" + name.substr(0, 80) + "' is repeated", offset());
  }

  static bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& error) {
    const std::string what = error.what();
    throw JsonError("invalid JSON: " + what.substr(what.find(error.id == 101 ? ": " : "] ") + 2, 200), position - 1);
  }

  bool add(Json value) {
    if (!open.empty() && open.back()->is_array()) slot = &open.back()->emplace_back();
    *slot = std::move(value);
    return true;
  }

  bool begin(Json container) {
    add(std::move(container));
    open.push_back(slot);
    if (open.size() <= max_json_depth) return true;
    throw JsonError("nested deeper than " + std::to_string(max_json_depth) + " levels", offset());
  }

  size_t offset() { return static_cast<size_t>(stream.tellg()) - 1; }
};

}  // namespace

Json parse_strictly(std::string_view text, RepeatedKeys repeats) {
  JsonBuilder builder{std::istringstream(std::string(text)), repeats};
  Json::sax_parse(builder.stream, &builder);
  return std::move(builder.root);
}

}  // namespace attest
