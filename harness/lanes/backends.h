#pragma once

#include "expr/vocabulary.h"
#include "lanes/installation.h"
#include "protocol/messages.h"

namespace attest {

/// What a folder under kernels/ says about itself in backend.json.
struct Manifest {
  Strings names;
  Strings defaults;  ///< The names that run when none is asked for.
  /// Paths may use {libexec}, {share} and {deps}. The command may also use {python}, {node}, {name} and {symbol},
  /// which is the name with underscores.
  Strings command;
  Strings fallback;    ///< The command to use if the program of `command` is not built.
  Strings facts;       ///< The caps.* and version.* that its lanes may report.
  std::string hint;    ///< How to get it.
  std::string python;  ///< Its own interpreter, used if it is installed and --python names no other.
  std::string node;    ///< Likewise.
  std::string device;  ///< Stands in for `--device cpu`, if it cannot run there.
  bool forks = false;  ///< Its program calls serve_forks().
  /// Its adapter, attest_{symbol}.py, is a few lines on a library's own function, which a script can hold.
  bool exports_adapter = false;
  TextMap environment;  ///< Each of these variables that is unset gets its value.
  TextMap arrays;       ///< By name: the library whose arrays its function takes, unless that is torch.
  TextMap cpu_paths;    ///< Under `--device cpu`, each of these variables that is unset gets its path, if that exists.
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
