#include "expr/vocabulary.h"

namespace attest {

bool Vocabulary::declare(const std::string& name) {
  const bool capability = name.starts_with("caps.");
  if (!capability && !name.starts_with("version.")) return false;
  facts[name] = {capability ? Term::Type::boolean : Term::Type::version};
  return true;
}

Vocabulary lane_vocabulary(const Strings& backends, const Strings& declared) {
  Vocabulary vocabulary{.environment = true};
  for (const char* name : {"lane", "profile", "arch", "kernel", "suite", "test"}) vocabulary.facts[name] = {};
  vocabulary.facts["backend"].values = backends;
  vocabulary.facts["platform"].values = {"cpu", "cuda", "rocm", "webgpu", "vulkan", "metal", "xpu", "other"};
  for (const std::string& name : declared) vocabulary.declare(name);
  return vocabulary;
}

}  // namespace attest
