#pragma once

#include "expr/vocabulary.h"
#include "run/installation.h"

namespace attest {

/// What a folder under kernels/ says about itself in backend.json.
struct Manifest {
  Strings names;
  Strings defaults;  ///< The names that run when none is asked for.
  Strings command;   ///< May use {name}, {libexec}, {share} and {python}.
  Strings facts;     ///< The caps.* and version.* that its lanes may report.
  std::string hint;  ///< How to get it.
};

/// The backends of an installation, whether or not their programs were built.
struct Backends {
  Installation installation;
  std::vector<Manifest> manifests;

  Backends();

  Strings names() const;
  /// Throws InputError, with the nearest name.
  const Manifest& manifest(const std::string& name) const;
  Vocabulary vocabulary() const;
};

}  // namespace attest
