#include "drivers/store/schema.hpp"

#include <array>

#include <fmt/core.h>

#include "drivers/store/queue_heads.hpp"
#include "drivers/store/version_1.hpp"
#include "drivers/store/version_6.hpp"

namespace troupe::sql {
namespace {

// Times are milliseconds since 1970. States, reasons and kinds are stored by their public names.
// Outside a cluster, the columns that say whose work something is (home, node, speaker) hold ''.
constexpr const char* first_schema = R"(
CREATE TABLE node_state (
  schema_version INTEGER NOT NULL,
  paused         INTEGER NOT NULL,
  checked_at     BIGINT NOT NULL,               -- what the health check writes
  turn           BIGINT NOT NULL,               -- of the last writer, on PostgreSQL
  moved          INTEGER NOT NULL               -- from SQLite into PostgreSQL
);
INSERT INTO node_state VALUES (0, 0, 0, 0, 0);

CREATE TABLE nodes (
  name         TEXT PRIMARY KEY,
  identity     TEXT NOT NULL,
  boot_id      TEXT NOT NULL,
  labels       TEXT NOT NULL,                   -- with spaces between them
  host         TEXT,
  port         INTEGER,
  slots        INTEGER NOT NULL,
  rules        BIGINT NOT NULL,
  lease_ms     BIGINT NOT NULL,
  steady_since BIGINT NOT NULL,                 -- these two are by the database's clock
  lease_until  BIGINT NOT NULL,
  lost         INTEGER NOT NULL DEFAULT 0,
  draining     INTEGER NOT NULL DEFAULT 0
);

-- The names and labels that each node answers to.
CREATE TABLE placements (node TEXT NOT NULL, placement TEXT NOT NULL, PRIMARY KEY (node, placement));

CREATE TABLE runs (
  seq              INTEGER PRIMARY KEY,
  id               TEXT NOT NULL UNIQUE,
  source           TEXT NOT NULL,
  dedup_key        TEXT,
  trigger_id       TEXT,
  pattern          TEXT,
  scheduled_for    BIGINT,
  role             TEXT NOT NULL,
  root_id          TEXT NOT NULL,
  parent_id        TEXT,
  depth            INTEGER NOT NULL,
  prompt           TEXT,
  driver           TEXT NOT NULL,
  flow             TEXT,
  command          TEXT,
  folder           TEXT,
  forge            TEXT,
  repository       TEXT,
  subject_kind     TEXT,
  subject_number   BIGINT,
  model            TEXT,
  worker_kind      TEXT NOT NULL,
  workspace        TEXT NOT NULL,               -- '' where the run holds none
  placement        TEXT NOT NULL,               -- '' where any node may take it
  home             TEXT NOT NULL,               -- the node of its last attempt, or of its family
  max_attempts     INTEGER NOT NULL,
  on_demand        INTEGER NOT NULL,
  counts_as_start  INTEGER NOT NULL,
  cost_cap         DOUBLE PRECISION NOT NULL,   -- 0 where it has none
  reserved_usd     DOUBLE PRECISION NOT NULL DEFAULT 0,
  state            TEXT NOT NULL,
  reason           TEXT,
  message          TEXT,
  exit_code        INTEGER,
  signal           INTEGER,
  attempts         INTEGER NOT NULL DEFAULT 0,
  earlier_attempts INTEGER NOT NULL DEFAULT 0,  -- those before the last retry by hand
  cancel_requested INTEGER NOT NULL DEFAULT 0,
  retrying         INTEGER NOT NULL DEFAULT 0,  -- queued between two attempts, until ready_at
  follow_up        TEXT,                        -- until its actor has carried it out
  refusals         TEXT,
  layer_run        TEXT,                        -- a root's changes end up in its last run's layer
  layer_attempt    INTEGER,
  change_intent    TEXT,                        -- until the publisher has carried it out
  changes          TEXT,
  ready_at         BIGINT NOT NULL,
  created_at       BIGINT NOT NULL,
  ended_at         BIGINT
);
CREATE UNIQUE INDEX runs_by_key ON runs (source, dedup_key) WHERE dedup_key IS NOT NULL;
CREATE INDEX runs_by_state ON runs (state, seq);
CREATE INDEX runs_by_end ON runs (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX runs_reserving ON runs (reserved_usd) WHERE reserved_usd > 0;
CREATE INDEX runs_retrying ON runs (source) WHERE retrying = 1;
CREATE INDEX runs_unsettled ON runs (ended_at) WHERE change_intent IS NOT NULL;
CREATE INDEX runs_followed_up ON runs (follow_up, ended_at, seq) WHERE follow_up IS NOT NULL;
CREATE INDEX members ON runs (root_id, seq) WHERE parent_id IS NOT NULL;
CREATE INDEX runs_open_by_trigger ON runs (trigger_id)
  WHERE trigger_id IS NOT NULL AND ended_at IS NULL;
CREATE INDEX roots_by_trigger ON runs (trigger_id, seq)
  WHERE trigger_id IS NOT NULL AND parent_id IS NULL;
-- Without `state` in front, SQLite prefers runs_by_state and reads the whole queue.
CREATE INDEX queue_by_folder ON runs (state, workspace, retrying DESC, ready_at, seq)
  WHERE state = 'queued' AND workspace <> '';
CREATE INDEX queue_without_folder ON runs (placement, worker_kind, ready_at, seq)
  WHERE state = 'queued' AND workspace = '' AND parent_id IS NULL;

-- Only for a root that has more to it than its own run. It is open from that run's end to its own.
CREATE TABLE families (
  root_id      TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  is_open      INTEGER NOT NULL DEFAULT 0,
  halted       TEXT,                            -- why no further run starts
  base_run     TEXT,                            -- the last attempt that worked and completed
  base_attempt INTEGER,
  declared     TEXT NOT NULL DEFAULT '[]',
  loop         TEXT,
  closed_at    BIGINT
);
CREATE INDEX open_families ON families (root_id) WHERE is_open = 1;

-- The last hour's.
CREATE TABLE dispatches (at BIGINT NOT NULL);

-- Apart from the run, so that a change of state does not rewrite a long task.
CREATE TABLE run_specs (
  run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  spec   TEXT NOT NULL
);

CREATE TABLE run_counts (state TEXT PRIMARY KEY, total BIGINT NOT NULL);

CREATE TABLE attempts (
  run_id             TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  number             INTEGER NOT NULL,
  node               TEXT NOT NULL,
  boot_id            TEXT NOT NULL,
  state              TEXT NOT NULL,
  reason             TEXT,
  message            TEXT,
  exit_code          INTEGER,
  signal             INTEGER,
  pid                INTEGER,
  keeper_pid         INTEGER,
  turns              BIGINT NOT NULL DEFAULT 0,
  input_tokens       BIGINT NOT NULL DEFAULT 0,
  output_tokens      BIGINT NOT NULL DEFAULT 0,
  cache_read_tokens  BIGINT NOT NULL DEFAULT 0,
  cache_write_tokens BIGINT NOT NULL DEFAULT 0,
  cost_usd           DOUBLE PRECISION,
  estimated          INTEGER NOT NULL DEFAULT 0,
  refused_hosts      TEXT NOT NULL DEFAULT '',  -- with spaces between them
  started_at         BIGINT NOT NULL,
  ended_at           BIGINT,
  fate               TEXT,                      -- lost, or superseded, until its node has told more
  kept_usd           DOUBLE PRECISION NOT NULL DEFAULT 0,  -- what it may have spent meanwhile
  PRIMARY KEY (run_id, number)
);
CREATE INDEX attempts_in_doubt ON attempts (node) WHERE fate IS NOT NULL;

CREATE TABLE journal (
  seq         INTEGER PRIMARY KEY,
  at          BIGINT NOT NULL,
  kind        TEXT NOT NULL,
  run_id      TEXT REFERENCES runs (id) ON DELETE CASCADE,
  attempt     INTEGER,
  state       TEXT,
  reason      TEXT,
  message     TEXT NOT NULL,
  recorded_by TEXT
);
CREATE INDEX journal_by_run ON journal (run_id, seq);

-- These two outlive their runs, since a budget's window may be longer than `retention`.
CREATE TABLE starts (run_id TEXT PRIMARY KEY, at BIGINT NOT NULL);
CREATE INDEX starts_by_time ON starts (at);

CREATE TABLE spending (
  at                 BIGINT NOT NULL,
  run_id             TEXT NOT NULL,
  trigger_id         TEXT,
  flow               TEXT,
  model              TEXT,
  folder             TEXT,
  turns              BIGINT NOT NULL,
  input_tokens       BIGINT NOT NULL,
  output_tokens      BIGINT NOT NULL,
  cache_read_tokens  BIGINT NOT NULL,
  cache_write_tokens BIGINT NOT NULL,
  cost_usd           DOUBLE PRECISION,
  estimated          INTEGER NOT NULL
);
CREATE INDEX spending_by_time ON spending (at, cost_usd);

CREATE TABLE schedules (rule TEXT PRIMARY KEY, schedule TEXT NOT NULL, seen_until BIGINT NOT NULL);

-- These three outlive their runs too.
CREATE TABLE last_successes (trigger_id TEXT PRIMARY KEY, at BIGINT NOT NULL);

CREATE TABLE totals (
  counter      TEXT NOT NULL,
  label        TEXT NOT NULL,
  second_label TEXT NOT NULL,
  value        DOUBLE PRECISION NOT NULL,
  PRIMARY KEY (counter, label, second_label)
);

CREATE TABLE notifications (
  seq        INTEGER PRIMARY KEY,
  node       TEXT NOT NULL,
  run_id     TEXT NOT NULL,
  root_id    TEXT NOT NULL,
  trigger_id TEXT,
  state      TEXT,                              -- NULL for a family that was blocked
  reason     TEXT NOT NULL,
  message    TEXT NOT NULL,
  cost_usd   DOUBLE PRECISION,
  tries      INTEGER NOT NULL DEFAULT 0,
  trouble    TEXT NOT NULL DEFAULT '',          -- of the last try
  created_at BIGINT NOT NULL,
  due_at     BIGINT NOT NULL
);

CREATE TABLE execs (
  seq          INTEGER PRIMARY KEY,
  folder       TEXT NOT NULL UNIQUE,
  id           TEXT UNIQUE,                     -- NULL once pruned, while its folder may still exist
  node         TEXT NOT NULL,
  argv         TEXT NOT NULL,
  timeout_ms   BIGINT NOT NULL,
  run_id       TEXT NOT NULL,                   -- '' and 0 on the host
  attempt      INTEGER NOT NULL,
  state        TEXT NOT NULL,
  exit_code    INTEGER,
  signal       INTEGER,
  output_lost  INTEGER NOT NULL DEFAULT 0,
  message      TEXT NOT NULL DEFAULT '',
  asked_by     TEXT NOT NULL,
  decision     TEXT,
  decided_by   TEXT NOT NULL DEFAULT '',
  cancelled_by TEXT,
  boot_id      TEXT NOT NULL DEFAULT '',
  pid          INTEGER NOT NULL DEFAULT 0,
  keeper_pid   INTEGER NOT NULL DEFAULT 0,
  created_at   BIGINT NOT NULL,
  deadline     BIGINT NOT NULL,
  ended_at     BIGINT
);
CREATE INDEX execs_by_end ON execs (ended_at);

CREATE TABLE deliveries (
  seq         INTEGER PRIMARY KEY,
  id          TEXT NOT NULL,
  node        TEXT NOT NULL,
  forge       TEXT NOT NULL,
  event       TEXT NOT NULL,
  received_at BIGINT NOT NULL,
  due_at      BIGINT NOT NULL,
  tries       INTEGER NOT NULL DEFAULT 0,
  decision    TEXT NOT NULL DEFAULT 'pending',
  reason      TEXT,
  message     TEXT NOT NULL DEFAULT '',
  subject     TEXT NOT NULL DEFAULT '',
  trigger_id  TEXT,
  run_id      TEXT,
  trials      TEXT NOT NULL DEFAULT ''
);
CREATE INDEX deliveries_by_id ON deliveries (id);
CREATE INDEX deliveries_by_time ON deliveries (received_at);
CREATE INDEX pending_deliveries ON deliveries (node, forge, due_at, seq) WHERE decision = 'pending';

-- Until the decision.
CREATE TABLE payloads (
  seq     BIGINT PRIMARY KEY REFERENCES deliveries (seq) ON DELETE CASCADE,
  payload TEXT NOT NULL
);

CREATE TABLE run_events (
  run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  delivery BIGINT NOT NULL,
  fired    TEXT NOT NULL,
  PRIMARY KEY (run_id, delivery)
);

-- One for each root that a forge started.
CREATE TABLE publications (
  root_id     TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  forge       TEXT NOT NULL,
  speaker     TEXT NOT NULL,                    -- the one node that calls the forge about it
  subject_key TEXT NOT NULL,
  admitted_at BIGINT NOT NULL,                  -- as its subject's hourly limit counts it
  resumable   INTEGER NOT NULL,
  version     INTEGER NOT NULL DEFAULT 0,
  due_at      BIGINT,                           -- NULL once the forge has heard of that version
  failures    INTEGER NOT NULL DEFAULT 0,
  loads       INTEGER NOT NULL DEFAULT 0,
  comment_id  TEXT,
  by_hand     INTEGER NOT NULL DEFAULT 0,
  shipment    TEXT
);
CREATE INDEX publications_by_subject ON publications (subject_key, admitted_at);
CREATE INDEX due_publications ON publications (speaker, forge, due_at) WHERE due_at IS NOT NULL;

-- These three outlive their runs, since a forge can send an old event again.
CREATE TABLE fired_events (identity TEXT PRIMARY KEY, run_id TEXT NOT NULL, at BIGINT NOT NULL);
CREATE TABLE own_commits (id TEXT PRIMARY KEY, at BIGINT NOT NULL);
CREATE TABLE subjects (subject_key TEXT PRIMARY KEY, labels TEXT, branch TEXT, at BIGINT NOT NULL);
CREATE INDEX fired_events_by_time ON fired_events (at);

-- Attempts that have been pruned, and whose folders may still exist.
CREATE TABLE stale_folders (
  run_id TEXT NOT NULL,
  number INTEGER NOT NULL,
  node   TEXT NOT NULL,
  PRIMARY KEY (run_id, number)
);
)";

constexpr const char* second_schema = R"(
ALTER TABLE runs RENAME COLUMN home TO home_node;
ALTER TABLE attempts RENAME COLUMN fate TO loss_state;
ALTER TABLE publications RENAME COLUMN speaker TO publishing_node;

-- These three tables outlive their runs. A rule key names a cron rule and a hosted repository.
CREATE TABLE pull_requests (
  url        TEXT PRIMARY KEY,
  forge      TEXT NOT NULL,
  repository TEXT NOT NULL,
  locator    TEXT NOT NULL,
  number     BIGINT NOT NULL,
  branch     TEXT NOT NULL,
  root_id    TEXT NOT NULL,
  rule       TEXT,
  rule_key   TEXT,
  fate       TEXT NOT NULL,
  remarks    TEXT NOT NULL DEFAULT '',
  opened_at  BIGINT NOT NULL,
  changed_at BIGINT NOT NULL,
  check_at   BIGINT                             -- NULL once its fate is final
);
CREATE INDEX watched_pulls ON pull_requests (forge, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX pulls_by_rule ON pull_requests (rule_key, opened_at);

CREATE TABLE rule_runs (
  root_id  TEXT PRIMARY KEY,
  rule_key TEXT NOT NULL,
  ended_at BIGINT NOT NULL,
  state    TEXT NOT NULL,
  reason   TEXT NOT NULL,
  report   TEXT NOT NULL,
  pull_url TEXT
);
CREATE INDEX rule_runs_by_key ON rule_runs (rule_key, ended_at);

CREATE TABLE rule_standings (
  rule_key    TEXT PRIMARY KEY,
  rule        TEXT NOT NULL,
  repository  TEXT NOT NULL,
  failures    INTEGER NOT NULL DEFAULT 0,       -- since the last success or resume
  pause_cause TEXT,
  paused_at   BIGINT,
  resumed_at  BIGINT NOT NULL DEFAULT 0,
  at          BIGINT NOT NULL
);
)";

constexpr const char* third_schema = R"(
ALTER TABLE runs ADD COLUMN setup TEXT;
)";

// A thread key names the issue or pull request for which Troupe's own pull request was made.
constexpr const char* fourth_schema = R"(
ALTER TABLE publications ADD COLUMN thread_key TEXT;    -- NULL without a subject
ALTER TABLE publications ADD COLUMN actions TEXT;
ALTER TABLE publications ADD COLUMN has_acted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE publications ADD COLUMN shown TEXT;
UPDATE publications SET thread_key = subject_key
  WHERE root_id IN (SELECT id FROM runs WHERE subject_number IS NOT NULL);
CREATE INDEX publications_by_thread ON publications (thread_key) WHERE thread_key IS NOT NULL;

ALTER TABLE own_commits ADD COLUMN thread_key TEXT;
CREATE INDEX commits_by_thread ON own_commits (thread_key, at) WHERE thread_key IS NOT NULL;

ALTER TABLE pull_requests ADD COLUMN thread_key TEXT;
ALTER TABLE pull_requests ADD COLUMN conflict_commit TEXT NOT NULL DEFAULT '';
CREATE INDEX pulls_by_number ON pull_requests (forge, number);

CREATE TABLE rounds (
  thread_key TEXT PRIMARY KEY,
  total      INTEGER NOT NULL,
  last_run   TEXT NOT NULL,
  at         BIGINT NOT NULL
);

CREATE TABLE stops (
  thread_key TEXT PRIMARY KEY,
  delivery   BIGINT NOT NULL,
  cause      TEXT NOT NULL,
  at         BIGINT NOT NULL
);

CREATE TABLE own_labels (
  subject_key TEXT NOT NULL,                    -- in lower case, as is the label
  label       TEXT NOT NULL,
  is_added    INTEGER NOT NULL,
  identity    TEXT,                             -- of the event that showed the change
  at          BIGINT NOT NULL,
  PRIMARY KEY (subject_key, label, is_added)
);

CREATE TABLE stranger_runs (
  root_id TEXT PRIMARY KEY,
  person  TEXT NOT NULL,
  starts  INTEGER NOT NULL,
  cap_usd DOUBLE PRECISION NOT NULL,
  at      BIGINT NOT NULL
);
CREATE INDEX stranger_runs_by_time ON stranger_runs (at);
ALTER TABLE spending ADD COLUMN root_id TEXT;
)";

// A column `said_at` and a sighting's `at` are by the forge's clock.
constexpr const char* fifth_schema = R"(
ALTER TABLE run_events ADD COLUMN said_at BIGINT;
ALTER TABLE stops ADD COLUMN said_at BIGINT;

CREATE TABLE sightings (
  subject_key TEXT NOT NULL,
  name        TEXT NOT NULL,
  value       TEXT NOT NULL,
  is_polled   INTEGER NOT NULL,
  at          BIGINT NOT NULL,
  run_id      TEXT,
  PRIMARY KEY (subject_key, name, value, is_polled)
);

CREATE TABLE watches (
  forge          TEXT NOT NULL,
  folded_name    TEXT NOT NULL,
  repository     TEXT NOT NULL,
  locator        TEXT NOT NULL,
  is_in_repos      INTEGER NOT NULL DEFAULT 0,
  first_heard_at BIGINT,
  first_event_at BIGINT,
  heard_at       BIGINT NOT NULL DEFAULT 0,
  covered_at     BIGINT,
  is_unheard     INTEGER NOT NULL DEFAULT 0,
  active_at      BIGINT NOT NULL DEFAULT 0,
  tried_at       BIGINT NOT NULL DEFAULT 0,
  due_at         BIGINT,                        -- NULL while webhooks alone keep it up to date
  failures       INTEGER NOT NULL DEFAULT 0,
  version        BIGINT NOT NULL DEFAULT 0,
  poll_cursor    TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (forge, folded_name)
);

CREATE TABLE pollers (forge TEXT PRIMARY KEY, node TEXT NOT NULL, lease_until BIGINT NOT NULL);
)";

constexpr const char* sixth_schema = R"(
ALTER TABLE runs ADD COLUMN continues TEXT;
ALTER TABLE runs ADD COLUMN continued_by TEXT;
ALTER TABLE runs ADD COLUMN awaits_answer INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN messages INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN messages_given INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_that_ask ON runs (trigger_id) WHERE awaits_answer = 1;

CREATE TABLE messages (
  run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  number     INTEGER NOT NULL,
  body       TEXT NOT NULL,
  is_comment INTEGER NOT NULL,
  PRIMARY KEY (run_id, number)
);
)";

// The statements that read the two partial indexes must repeat their conditions word for word.
constexpr const char* seventh_schema = R"(
ALTER TABLE runs ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN dismissed_at BIGINT;
CREATE INDEX runs_with_kept_changes ON runs (seq) WHERE changes LIKE '%"state":"kept"%';
CREATE INDEX held_back_families ON families (root_id)
  WHERE loop LIKE '%"state":"blocked"%' OR loop LIKE '%"state":"incomplete"%';
ALTER TABLE journal ADD COLUMN who TEXT NOT NULL DEFAULT '';
ALTER TABLE deliveries ADD COLUMN repository TEXT;

ALTER TABLE spending ADD COLUMN forge TEXT;
UPDATE spending SET forge = (SELECT forge FROM runs WHERE id = run_id);
ALTER TABLE pull_requests ADD COLUMN trigger_id TEXT;
UPDATE pull_requests SET trigger_id =
  COALESCE(rule, (SELECT trigger_id FROM runs WHERE runs.id = pull_requests.root_id));

CREATE TABLE repositories (forge TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (forge, name));

CREATE TABLE repository_ids (
  forge       TEXT NOT NULL,
  folded_name TEXT NOT NULL,
  id          TEXT NOT NULL,
  reused_at   BIGINT,
  PRIMARY KEY (forge, folded_name)
);

CREATE TABLE cost_marks (
  run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  attempt  INTEGER NOT NULL,
  cost_usd DOUBLE PRECISION NOT NULL,           -- what the attempt had spent by then
  at       BIGINT NOT NULL,
  PRIMARY KEY (run_id, attempt, cost_usd)
);

CREATE TABLE credentials (
  hash       TEXT PRIMARY KEY,
  kind       TEXT NOT NULL,
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  site       TEXT NOT NULL,
  forge      TEXT,
  account    TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  used_at    BIGINT
);
)";

constexpr const char* eighth_schema = R"(
CREATE TABLE queue_heads (
  seq       BIGINT NOT NULL UNIQUE,
  workspace TEXT NOT NULL,
  line      TEXT NOT NULL,
  ready_at  BIGINT NOT NULL,
  PRIMARY KEY (workspace, line)
);
CREATE INDEX heads_by_line ON queue_heads (line, ready_at, seq);
DROP INDEX queue_by_folder;
-- SQLite needs `state` here to prefer this index. PostgreSQL could not seek with it in front.
CREATE INDEX queue_by_folder ON runs (workspace, state, ready_at, seq)
  WHERE state = 'queued' AND workspace <> '' AND retrying = 0;

-- This index is empty outside a cluster.
CREATE INDEX waiting_in_cluster
  ON runs (placement, (workspace LIKE '/%' OR COALESCE(reason, '') LIKE 'low-%'))
  WHERE state IN ('queued', 'held') AND parent_id IS NULL AND home_node <> '';

ALTER TABLE publications ADD COLUMN repository_name TEXT NOT NULL DEFAULT '';
UPDATE publications
  SET repository_name = (SELECT COALESCE(repository, '') FROM runs WHERE id = publications.root_id);
DROP INDEX due_publications;
CREATE INDEX due_publications ON publications (publishing_node, forge, repository_name, due_at)
  WHERE due_at IS NOT NULL;

-- These three indexes have all that the sums of costs read, in the order in which they count runs.
CREATE INDEX spending_by_rule ON spending (trigger_id, run_id, at, turns, input_tokens,
  output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, estimated);
CREATE INDEX spending_by_model ON spending (model, run_id, at, turns, input_tokens,
  output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, estimated);
CREATE INDEX spending_by_folder ON spending (folder, run_id, at, turns, input_tokens,
  output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, estimated);

ALTER TABLE nodes ADD COLUMN certificate TEXT NOT NULL DEFAULT '';  -- its SHA-256
CREATE TABLE removed_nodes (identity TEXT PRIMARY KEY, certificate TEXT NOT NULL);

ALTER TABLE node_state ADD COLUMN backed_up_at BIGINT;  -- set only in a backup
ALTER TABLE node_state ADD COLUMN restored_at BIGINT;
)";

struct Migration {
  const char* statements;
  void (*convert_rows)(Database&) = nullptr;
};

// Entry N takes version N to N + 1. An entry that has been released never changes.
constexpr std::array migrations{Migration{first_schema},
                                Migration{second_schema, convert_from_version_1},
                                Migration{third_schema},
                                Migration{fourth_schema},
                                Migration{fifth_schema},
                                Migration{sixth_schema},
                                Migration{seventh_schema, convert_from_version_6},
                                Migration{eighth_schema, rebuild_queue_heads}};
constexpr int current_version = migrations.size();

int known_version(Database& db) {
  const int version = db.schema_version();
  if (version > current_version) {
    throw Error(Fault::conflict,
                fmt::format("the store has schema {}, and this Troupe knows only up to {}; use "
                            "the newer Troupe that wrote it",
                            version, current_version));
  }
  return version;
}

// An older node could not use the new schema, so its peers would give up the work that it runs.
void refuse_beside_older_nodes(Database& db, const std::string& node) {
  const auto others =
      db.run("SELECT name FROM nodes WHERE name <> $1 AND lease_until > now_ms()", node);
  if (!others.empty()) {
    throw Error(Fault::conflict,
                fmt::format("the store must be upgraded, but {} runs an older Troupe on it; stop "
                            "every node, and start them again once their leases are over",
                            others.front().first<std::string>()));
  }
}

}  // namespace

void migrate(Database& db, const std::string& node) {
  if (known_version(db) == current_version) {
    return;
  }
  db.begin(Purpose::migrating);
  const int version = known_version(db);  // Another node may have been quicker.
  if (!node.empty() && version > 0 && version < current_version) {
    refuse_beside_older_nodes(db, node);
  }
  for (const auto& [statements, convert_rows] :
       std::span(migrations).subspan(static_cast<std::size_t>(version))) {
    db.define(statements);
    if (convert_rows != nullptr) {
      convert_rows(db);
    }
  }
  db.run("UPDATE node_state SET schema_version = $1 WHERE schema_version <> $1", current_version);
  db.commit("");
}

void require_current_schema(Database& db) {
  const int version = known_version(db);
  if (version == 0) {
    throw Error(Fault::not_found, "no run has been stored yet");
  }
  if (version < current_version) {
    throw Error(Fault::conflict,
                "the store has an older schema; start `troupe node` to upgrade it");
  }
}

}  // namespace troupe::sql
