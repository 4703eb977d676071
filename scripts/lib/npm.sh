# shellcheck shell=bash
# Installs the npm packages that the folders of scripts/ pin. Source it after setup.sh.

# Prints the path of a Node that the packages can run on.
recent_node() {
  local bin
  if bin=$(conda_bin nodejs 22.22.3); then
    echo "$bin/node"
  elif have node && printf '%s\n' v22.19 "$(node --version)" | sort --version-sort --check=quiet; then
    node --print process.execPath
  else
    say "This needs Node 22.19 or newer: put one on PATH, or install micromamba"
    return 1
  fi
}

# npm_prefix NAME: prints a folder with the node_modules that scripts/NAME pins, and with bin/node.
npm_prefix() {
  local node prefix
  node=$(recent_node) || return
  prefix=${cache:?}/$1-$(sha256sum <"scripts/$1/package-lock.json" | cut -c -12)
  if [[ ! -e $prefix/bin/node ]]; then
    say "Installing $1 into $prefix"
    mkdir -p "$prefix/bin" && cp "scripts/$1"/package{,-lock}.json "$prefix" || return
    PATH=${node%/*}:$PATH npm ci --prefix "$prefix" --ignore-scripts --no-audit --no-fund \
      --no-update-notifier --loglevel=error >&2 || return
  fi
  ln -sf "$node" "$prefix/bin/node"
  echo "$prefix"
}

# Prints a folder that holds GitHub's API description, with one file for each call.
github_api_calls() {
  local prefix calls
  prefix=$(npm_prefix github-api) || return
  calls=$prefix/calls-$(sha256sum <scripts/github-api/split.py | cut -c -12)
  if [[ ! -e $calls/index.json ]]; then
    python3 scripts/github-api/split.py \
      "$prefix/node_modules/@octokit/openapi/generated/api.github.com.json" "$calls" || return
  fi
  echo "$calls"
}

# Prints a folder that holds `pi`, and the `node` that its first line asks for.
pi_bin() {
  local prefix
  prefix=$(npm_prefix pi) || return
  ln -sf ../node_modules/.bin/pi "$prefix/bin/pi"
  echo "$prefix/bin"
}

# Prints a folder that holds `codex`.
codex_bin() {
  local prefix
  prefix=$(npm_prefix codex) || return
  ln -sf ../node_modules/.bin/codex "$prefix/bin/codex"
  echo "$prefix/bin"
}

# Prints a folder that holds `claude`. No install script runs, so this picks the program for this
# machine as that script would.
claude_code_bin() {
  local prefix
  prefix=$(npm_prefix claude-code) || return
  ln -sf "../node_modules/@anthropic-ai/claude-code-linux-$("$prefix/bin/node" --print process.arch)/claude" \
    "$prefix/bin/claude"
  echo "$prefix/bin"
}
