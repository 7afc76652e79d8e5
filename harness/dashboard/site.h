#pragma once

#include "dashboard/model.h"

namespace attest {

/// Throws if `assets` lacks the built page, or if `out` has a page that is not attest's.
void check_site_folders(const Path& assets, const Path& out);

/// Returns the page to open. It is replaced last and in one step, so a reader or a kill sees one whole site.
Path write_site(const Site& site, const Path& assets, const Path& out);

}  // namespace attest
