# shellcheck shell=bash
# Makes the tests' container images from files on this machine. Source it after setup.sh.

image_fixtures=$PWD/tests/e2e/fixtures/image
image_tools=(
  base64 bash cat chmod cp curl date dirname echo env git grep id ln ls mkdir mkfifo mv readlink rm sed seq
  setsid sh sleep tee test touch tr true wc xargs
)

# With the C library comes librt, which Claude Code loads.
libraries_of() {
  ldd "$@" | grep -oP '\s\K/\S+' | sed 'p; s/libc\.so\.6$/librt.so.1/' | sort -u
}

# gather_image_files FOLDER PI_BIN: makes the two folders that the Containerfile copies.
gather_image_files() {
  local tools=$1/tools prefix=$1/pi/usr/local node folder programs
  node=$(realpath "$2/node") || return
  for folder in bin lib lib64; do
    mkdir -p "$tools/usr/$folder" "$prefix/$folder" && ln -s "usr/$folder" "$tools/$folder" || return
  done
  mapfile -t programs < <(PATH=/usr/bin:/bin type -P "${image_tools[@]}")
  # A Node from conda-forge has libraries of its own, which it looks for in ../lib.
  cp "${programs[@]}" "$tools/usr/bin" &&
    libraries_of "${programs[@]}" "$node" | grep -vF /../lib/ | xargs cp --parents -t "$tools" &&
    libraries_of "$node" | grep -F /../lib/ | xargs -r cp -t "$prefix/lib" &&
    cp "$node" "$prefix/bin" &&
    cp -a "$2/../node_modules" "$prefix/lib" &&
    ln -s ../lib/node_modules/.bin/pi "$prefix/bin/pi"
}

# build_images STORE PI_BIN
build_images() (
  work=$(mktemp -d) || exit
  trap 'rm -rf "$work"' EXIT
  gather_image_files "$work" "$2" || exit
  for name in tools pi; do
    CONTAINERS_CONF=$image_fixtures/containers.conf podman --root "$1" --runroot "$work/run" \
      --tmpdir "$work/tmp" --storage-driver overlay --storage-opt overlay.skip_mount_home=true \
      build --quiet --pull=never --file "$image_fixtures/Containerfile" --target "$name" \
      --tag "$name" "$work" >/dev/null || exit
  done
)

# image_stores PI_BIN: prints a folder with a Podman store for each user of the tests, by its id. It
# works only as root, since anyone else's tests run in a user namespace, in which Podman does not
# start.
image_stores() {
  local stores
  ((EUID == 0)) && have podman && [[ $1 ]] || return
  stores=${cache:?}/images-$(cat "${BASH_SOURCE[0]}" "$image_fixtures"/* - <<<"$1" | sha256sum | cut -c -12)
  if [[ ! -e $stores/installed ]]; then
    say "Building the tests' images into $stores"
    rm -rf "$stores"
    build_images "$stores/0" "$1" || return
    cp -a "$stores/0" "$stores/$(id -u nobody)" && chown -hR nobody: "$_" || return
    touch "$stores/installed"
  fi
  echo "$stores"
}
