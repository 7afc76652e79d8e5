#pragma once

#include <boost/pfr/core_name.hpp>

#include "protocol/json_fields.h"

namespace attest {

/// The fields() of a struct whose JSON keys are the names of its members. To rename a member is to change the format.
void members_of(auto& record, auto&& field, std::initializer_list<std::string_view> required = {}) {
  boost::pfr::for_each_field_with_name(record, [&](std::string_view name, auto& member) {
    if (name == "case_id") name = "case";  // C++ keeps that word for itself.
    if (std::ranges::count(required, name) > 0)
      field(name, member, Required{});
    else
      field(name, member);
  });
}

}  // namespace attest
