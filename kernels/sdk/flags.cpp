#include "sdk/flags.h"

#include <cstdlib>
#include <sstream>

namespace attest {
namespace {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::vector<std::string> listed_in(const std::string& name) {
  std::vector<std::string> items;
  std::istringstream list(variable(name));
  for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  return items;
}

NumericsFlag variable_flag(const std::string& name) {
  return {[name] { return variable(name); },
          [name](const std::string& value) {
            value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
          }};
}

}  // namespace

NumericsFlag boolean_flag(const std::function<bool()>& get, const std::function<void(bool)>& set) {
  return {[get] { return get() ? "true" : "false"; }, [set](const std::string& value) { set(value == "true"); }};
}

FlagGuard::FlagGuard(const NumericsFlags& numerics, Hello& hello) {
  for (const auto& [name, flag] : numerics) hello.default_numerics[name] = flag.get();
  for (const std::string& setting : listed_in("ATTEST_NUMERICS")) {
    const size_t equals = setting.find('=');
    const auto flag = numerics.find(setting.substr(0, equals));
    if (flag != numerics.end()) flag->second.set(setting.substr(equals + 1));
  }
  for (const auto& [name, flag] : numerics) {
    hello.facts.numerics[name] = flag.get();
    flags_["numerics." + name] = flag;
  }
  for (const std::string& name : listed_in("ATTEST_VARIABLES")) flags_["env." + name] = variable_flag(name);
  for (const auto& [name, flag] : flags_) held_[name] = flag.get();
}

TextMap FlagGuard::restore() const {
  TextMap changed;
  for (const auto& [name, flag] : flags_) {
    if (std::string value = flag.get(); value != held_.at(name)) changed[name] = std::move(value);
  }
  for (const auto& [name, value] : changed) flags_.at(name).set(held_.at(name));
  return changed;
}

}  // namespace attest
