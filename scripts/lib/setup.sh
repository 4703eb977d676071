# shellcheck shell=bash
# Installs and builds what the scripts need. Source it from the root of the clone.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/troupe
preset=release
export PYTHONDONTWRITEBYTECODE=1

build_packages=(
  g++ cmake ninja-build ccache bubblewrap ca-certificates git git-lfs openssh-client tzdata
  libboost1.81-dev libcaf-dev libcctz-dev libcli11-dev libcurl4-openssl-dev libexpected-dev
  libfmt-dev libgmock-dev libgtest-dev libspdlog-dev libsqlite3-dev libssl-dev libyaml-cpp-dev
  libncurses-dev libpq-dev librapidcheck-dev nlohmann-json3-dev prometheus-cpp-dev
  libcmark-gfm-dev libcmark-gfm-extensions-dev
)

say() {
  printf '==> %s\n' "$*" >&2
}

have() {
  command -v "$1" >/dev/null
}

# Installs those of these Debian packages that are missing.
need_packages() {
  if ! have apt-get; then
    say "There is no apt-get here, so this assumes that you have the equivalents of: $*"
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# conda_bin PACKAGE VERSION: prints the folder of that package's programs, installing it from
# conda-forge if need be. Fails where that would take micromamba and there is none.
conda_bin() {
  local prefix=$cache/$1-$2
  if [[ ! -e $prefix/installed ]]; then
    have micromamba || return
    say "Installing $1 $2 into $prefix"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$1=$2" >&2 || return
    touch "$prefix/installed"
  fi
  echo "$prefix/bin"
}

# Prints the folder of promtool. Debian has it only in the package of the server, which would start
# as a service if it were installed, so that package is just unpacked.
promtool_bin() {
  local prefix=$cache/promtool
  if have promtool; then
    dirname "$(command -v promtool)"
    return
  fi
  if [[ ! -e $prefix/installed ]]; then
    have apt-get || return
    say "Unpacking promtool into $prefix"
    rm -rf "$prefix"
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get -qq download prometheus && dpkg-deb -x ./*.deb . && rm ./*.deb) >&2 || return
    touch "$prefix/installed"
  fi
  echo "$prefix/usr/bin"
}

# Some builds of Node.js bring their own npm, and conflict with Debian's package of it.
need_node() {
  have node || need_packages nodejs
  have npm || need_packages npm
}

configure() {
  need_packages "${build_packages[@]}"
  need_node
  cmake --preset "$preset" --log-level=WARNING >/dev/null
}

# Prints how many compilers to run at once. The largest units take about 1.6 GB each.
compiler_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable:/ {
    fit = int($2 / 1600000)
    print (fit < 1 ? 1 : fit < cores ? fit : cores)
  }' /proc/meminfo
}

# build TARGET...
build() {
  configure
  say "Building $*"
  cmake --build --preset "$preset" --parallel "$(compiler_jobs)" --target "$@"
}
