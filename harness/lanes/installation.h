#pragma once

#include "base/file.h"

namespace attest {

/// Where attest's own files are. The build folder and an installation have the same layout.
struct Installation {
  Path root = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();

  Path libexec() const { return root / "libexec/attest"; }
  Path share() const { return root / "share/attest"; }
  /// The environments that tools/dev installed for the backends.
  Path deps() const { return root / "deps"; }
  Path dashboard() const { return share() / "dashboard"; }
  Path profiles() const { return share() / "profiles"; }
  Path schemas() const { return share() / "schemas"; }
  Path templates() const { return share() / "templates"; }
  Path suites() const { return share() / "cases"; }
  Path expectations() const { return share() / "expectations"; }
};

}  // namespace attest
