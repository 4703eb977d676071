# shellcheck shell=bash
# Installs the Gitea that the tests run. Source it after setup.sh.

# Prints a folder with `gitea`, and with what each test's Gitea starts from: its settings, a
# database that has three users, and their tokens as NAME.token.
gitea_prefix() {
  local bin prefix user
  bin=$(conda_bin gitea 1.25.5) || return
  prefix=${cache:?}/gitea-data-$(sha256sum <scripts/lib/gitea.sh | cut -c -12)
  if [[ ! -e $prefix/gitea ]]; then
    say "Preparing Gitea's data in $prefix"
    rm -rf "$prefix" && mkdir -p "$prefix" || return
    cat >"$prefix/app.ini" <<'SETTINGS'
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[server]
HTTP_ADDR = 127.0.0.1
OFFLINE_MODE = true
DISABLE_SSH = true
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[log]
LEVEL = Warn
SETTINGS
    local gitea=(env -i PATH=/usr/bin:/bin "HOME=$prefix" "$bin/gitea" -w "$prefix" -c app.ini)
    (
      cd "$prefix" && "${gitea[@]}" migrate >/dev/null || exit
      for user in owner stranger troupe; do
        "${gitea[@]}" admin user create --username "$user" --email "$user@example.org" \
          --random-password --must-change-password=false >/dev/null || exit
      done
      token() { # NAME USER SCOPES. As root, a warning comes first.
        "${gitea[@]}" admin user generate-access-token --raw -t "$1" -u "$2" --scopes "$3" |
          grep -Ex '[0-9a-f]{40}' >"$1.token"
      }
      token owner owner all && token stranger stranger all &&
        token troupe troupe write:repository,write:issue &&
        token reading troupe read:repository,read:issue
    ) || return
    ln -s "$bin/gitea" "$prefix/gitea"
  fi
  echo "$prefix"
}
