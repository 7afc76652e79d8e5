# shellcheck shell=bash
# Installs the conda-forge environments of the toolchain and of the optional backends.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${ATTEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/attest}
# shellcheck disable=SC2034  # read by tools/dev
user_path=$PATH

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  else
    wget --quiet --output-document "$2" "$1"
  fi
}

# Prints the path of micromamba, downloading its makers' release if the machine has none.
find_micromamba() {
  command -v micromamba && return
  local program=$cache/bin/micromamba platform=linux-64
  [[ $(uname -m) != aarch64 ]] || platform=linux-aarch64
  local releases=https://github.com/mamba-org/micromamba-releases/releases
  local url=${MICROMAMBA_URL:-$releases/latest/download/micromamba-$platform}
  if [[ ! -x $program ]]; then
    echo "Downloading micromamba from $url" >&2
    mkdir -p "$cache/bin"
    if ! download "$url" "$program.part"; then
      echo "Could not download micromamba. Put it on PATH, or set MICROMAMBA_URL to a copy of the program." >&2
      return 1
    fi
    chmod +x "$program.part"
    mv "$program.part" "$program"
  fi
  echo "$program"
}

# An install.sh beside the file adds what conda-forge lacks.
create_environment() (
  export MICROMAMBA=$1 MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba}
  cd "$(dirname "$2")" && "$MICROMAMBA" create --yes --prefix "$prefix" --file "$2" &&
    { [[ ! -e install.sh ]] || ./install.sh "$prefix"; }
)

# Sets $prefix. The folder is named after the pins, so clones share it and a changed pin gets a new one.
install_environment() {
  local file=$1 micromamba
  prefix=$cache/env-$({ cat "$file" "$(dirname "$file")"/{install.sh,package-lock.json} 2>/dev/null || true; } | sha256sum | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    micromamba=$(find_micromamba)
    echo "Installing ${file#"$PWD"/} into $prefix (once)" >&2
    rm -rf "$prefix"
    mkdir -p "$cache"
    if ! create_environment "$micromamba" "$file" >"$cache/install.log" 2>&1; then
      tail -n 30 "$cache/install.log" >&2
      echo "Could not install $file. The full log is $cache/install.log" >&2
      return 1
    fi
    touch "$prefix/.complete"
  fi
}

# CMake and the backends' manifests look in build/deps.
link_dependency() {
  mkdir -p "$root/build/deps"
  [[ $(readlink "$root/build/deps/$1") == "$prefix" ]] || ln -sfn "$prefix" "$root/build/deps/$1"
}

# Installs what the named backends need, or all of them for --all. One that fails does not stop the others.
install_backends() {
  local name folders=() folder prefix failed=()
  for name in "$@"; do
    if [[ $name == --all ]]; then
      folders+=("$root"/kernels/*/)
    elif folder=$(grep -lP "(?<!: )\"\\Q$name\\E\"" "$root"/kernels/*/backend.json); then
      folders+=("$(dirname "$folder")/")
    else
      echo "Unknown backend '$name'. 'build/bin/attest backends' lists them." >&2
      exit 2
    fi
  done
  for folder in "${folders[@]}"; do
    [[ -e ${folder}environment.yml ]] || continue
    name=$(basename "$folder")
    if install_environment "${folder}environment.yml"; then link_dependency "$name"; else failed+=("kernels/$name"); fi
  done
  [[ ${#failed[@]} -eq 0 ]] || echo "Not installed, for the reasons above: ${failed[*]}" >&2
  [[ ${#failed[@]} -eq 0 ]]
}

# Node and the packages that build, check and test the dashboard's page.
install_dashboard() {
  local prefix modules=$root/reports/dashboard/node_modules
  install_environment "$root/reports/dashboard/environment.yml" || return
  link_dependency dashboard
  [[ -d $modules && ! -L $modules || $(readlink "$modules") == "$prefix/node_modules" ]] || ln -sfn "$prefix/node_modules" "$modules"
}

# Takes PROGRAM:PACKAGE pairs. Only root installs; the tests that need a missing program are skipped.
install_debian_packages() {
  local pair packages=()
  for pair in "$@"; do PATH=$PATH:/usr/sbin command -v "${pair%:*}" >/dev/null || packages+=("${pair#*:}"); done
  [[ ${#packages[@]} -gt 0 ]] || return 0
  if [[ $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
    echo "Some tests will be skipped. On Debian they need: apt-get install ${packages[*]}" >&2
    return 0
  fi
  echo "Installing Debian's ${packages[*]}" >&2
  mkdir -p "$cache"
  { apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${packages[@]}"; } \
    >"$cache/apt.log" 2>&1 || { tail -n 30 "$cache/apt.log" >&2 && return 1; }
}

activate_environment() {
  local script
  install_environment "$root/environment.yml"
  link_dependency toolchain
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
  export CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  export ATTEST_CACHE=$cache CC=$prefix/bin/gcc CXX=$prefix/bin/g++
  set +u # The packages' activation scripts read unset variables.
  for script in "$prefix"/etc/conda/activate.d/*.sh; do
    # shellcheck disable=SC1090
    [[ ! -e $script ]] || source "$script" >/dev/null
  done
  set -u
}

# Takes a build folder and flags for CMake, in the activated environment.
configure() {
  local directory=$1
  shift
  # A build made with another toolchain cannot be reused.
  if [[ ! -f $directory/build.ninja ]] || ! grep -qsF "$CONDA_PREFIX" "$directory/CMakeCache.txt"; then
    cmake --fresh -S "$root" -B "$directory" -G Ninja --log-level=WARNING \
      -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
      -DATTEST_STATIC_RUNTIME=ON -DATTEST_WARNINGS_AS_ERRORS=ON "$@"
  fi
}
