# shellcheck shell=bash
# Builds the last release, for the tests of an upgrade. Source it after setup.sh.

released_commit=23dd49a

# Prints the folder that holds its bin/ and libexec/. Fails in a clone that lacks the commit.
released_build() {
  local prefix=${cache:?}/released-$released_commit
  if [[ ! -e $prefix/installed ]]; then
    git cat-file -e "$released_commit^{commit}" || return
    say "Building commit $released_commit in $prefix"
    rm -rf "$prefix" && mkdir -p "$prefix/source" || return
    git archive "$released_commit" | tar -x -C "$prefix/source" || return
    (
      cd "$prefix/source" && cmake --preset release --log-level=WARNING &&
        cmake --build --preset release --parallel "$(nproc)" --target troupe_programs
    ) >&2 || return
    mv "$prefix"/source/build/{bin,libexec} "$prefix" || return
    rm -rf "$prefix/source"
    touch "$prefix/installed"
  fi
  echo "$prefix"
}
