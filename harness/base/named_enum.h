#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>

#include "protocol/enum_names.h"

namespace attest {

/// The written names of an enum that BOOST_DEFINE_ENUM_CLASS declares are those of its values.
template <class Enum, class Values = boost::describe::describe_enumerators<Enum>>
constexpr auto enum_names(Enum) {
  return []<template <class...> class List, class... Value>(List<Value...>) {
    return name_list(Value::name...);
  }(Values());
}

}  // namespace attest
