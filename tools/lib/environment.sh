# shellcheck shell=bash
# Installs and activates the conda-forge environment of environment.yml.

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

# Sets $prefix. The folder is named after the pins, so clones share it and a changed pin gets a new one.
install_environment() {
  local file=$1 micromamba
  prefix=$cache/env-$(sha256sum <"$file" | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    micromamba=$(find_micromamba)
    echo "Installing $(basename "$file") into $prefix (once; a few GB)" >&2
    rm -rf "$prefix"
    mkdir -p "$cache"
    if ! "$micromamba" create --yes --root-prefix "${MAMBA_ROOT_PREFIX:-$cache/mamba}" \
      --prefix "$prefix" --file "$file" >"$cache/install.log" 2>&1; then
      tail -n 30 "$cache/install.log" >&2
      echo "Could not install $file. The full log is $cache/install.log" >&2
      return 1
    fi
    touch "$prefix/.complete"
  fi
}

activate_environment() {
  local root=$1 script
  install_environment "$root/environment.yml"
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
