#include "lanes/backends.h"

#include "base/format.h"
#include "base/json_input.h"
#include "base/members.h"

namespace attest {

void fields(Manifest& manifest, auto&& field) { members_of(manifest, field, {"command"}); }

Backends::Backends() {
  const Path folder = installation.share() / "backends";
  if (!is_directory(folder)) {
    throw std::runtime_error(formatted("{} is missing; copy bin, libexec and share together", folder.string()));
  }
  for (const Path& file : files_under(folder, {".json"}))
    read_input(parse_json(read_text_file(file)), manifests.emplace_back(), file.string() + ": manifest");
}

Strings Backends::names() const {
  Strings all;
  for (const Manifest& entry : manifests) all.insert(all.end(), entry.names.begin(), entry.names.end());
  return all;
}

const Manifest& Backends::manifest(const std::string& name) const {
  for (const Manifest& entry : manifests) {
    if (contains(entry.names, name)) return entry;
  }
  if (contains(name, ":")) throw InputError(formatted("unknown backend '{}'; did you mean 'python:{}'?", name, name));
  throw InputError(unknown_name("backend", name, names()));
}

Vocabulary Backends::vocabulary() const {
  Strings declared;
  for (const Manifest& entry : manifests) declared.insert(declared.end(), entry.facts.begin(), entry.facts.end());
  return lane_vocabulary(names(), declared);
}

}  // namespace attest
