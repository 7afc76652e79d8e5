#!/usr/bin/env bash
# Installs what a portable build needs, and prints the folder of its compiler.
set -euo pipefail
# shellcheck source=tools/lib/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools/lib/environment.sh"
install_dashboard
install_environment "$root/packaging/environment.yml"
echo "$prefix"
