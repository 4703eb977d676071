# shellcheck shell=bash
# Installs the pi that scripts/pi pins. Source it after setup.sh.

# Prints the path of a Node that pi can run on.
pi_node() {
  local bin
  if bin=$(conda_bin nodejs 22.22.3); then
    echo "$bin/node"
  elif have node && printf '%s\n' v22.19 "$(node --version)" | sort --version-sort --check=quiet; then
    node --print process.execPath
  else
    say "pi needs Node 22.19 or newer: put one on PATH, or install micromamba"
    return 1
  fi
}

# Prints a folder that holds `pi`, and the `node` that its first line asks for.
pi_bin() {
  local node prefix
  node=$(pi_node) || return
  prefix=${cache:?}/pi-$(sha256sum <scripts/pi/package-lock.json | cut -c -12)
  if [[ ! -e $prefix/bin/pi ]]; then
    say "Installing pi into $prefix"
    mkdir -p "$prefix/bin" && cp scripts/pi/package{,-lock}.json "$prefix" || return
    PATH=${node%/*}:$PATH npm ci --prefix "$prefix" --ignore-scripts --no-audit --no-fund \
      --no-update-notifier --loglevel=error >&2 || return
    ln -sf ../node_modules/.bin/pi "$prefix/bin/pi"
  fi
  ln -sf "$node" "$prefix/bin/node"
  echo "$prefix/bin"
}
