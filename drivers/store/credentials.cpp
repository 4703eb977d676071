#include "drivers/store/credentials.hpp"

#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {
namespace {

template <class... Args>
std::vector<Credential> credentials_where(Transaction& tx, const std::string& condition,
                                          const Args&... args) {
  std::vector<Credential> found;
  for (const auto& row : tx.db.run("SELECT hash, kind, name, role, site, forge, account, "
                                   "created_at, expires_at, used_at FROM credentials WHERE " +
                                       condition,
                                   args...)) {
    auto& one = found.emplace_back();
    row.read(one.hash, one.kind, one.name, one.role, one.site, one.forge, one.account,
             one.created_at, one.expires_at, one.used_at);
  }
  return found;
}

std::optional<Credential> only_credential(std::vector<Credential> found) {
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

}  // namespace

void save_credential(Transaction& tx, const Credential& credential) {
  tx.db.run("INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL)",
            credential.hash, credential.kind, credential.name, credential.role, credential.site,
            credential.forge, credential.account, credential.created_at, credential.expires_at);
}

void save_credential_use(Transaction& tx, const std::string& hash) {
  tx.db.run("UPDATE credentials SET used_at = $2 WHERE hash = $1", hash, tx.now);
}

void delete_credential(Transaction& tx, const std::string& hash) {
  tx.db.run("DELETE FROM credentials WHERE hash = $1", hash);
}

std::optional<Credential> load_token(Transaction& tx, const std::string& name) {
  return only_credential(
      credentials_where(tx, "kind = $1 AND name = $2", CredentialKind::token, name));
}

void delete_expired_sessions(Transaction& tx) {
  tx.db.run("DELETE FROM credentials WHERE kind <> $1 AND expires_at <= $2", CredentialKind::token,
            tx.now);
}

void delete_older_sessions(Transaction& tx, const Credential& session, int kept) {
  tx.db.run(
      "DELETE FROM credentials WHERE forge = $1 AND account = $2 AND hash NOT IN (SELECT hash "
      "FROM credentials WHERE forge = $1 AND account = $2 ORDER BY created_at DESC LIMIT $3)",
      session.forge, session.account, kept);
}

std::optional<Instant> save_repository_id(Transaction& tx, const RepositoryName& name,
                                          const std::string& id) {
  return sole_value<std::optional<Instant>>(
      tx,
      "INSERT INTO repository_ids AS known VALUES ($1, $2, $3, NULL) "
      "ON CONFLICT (forge, folded_name) DO UPDATE SET id = $3, "
      "reused_at = CASE WHEN known.id = $3 THEN known.reused_at ELSE $4 END RETURNING reused_at",
      name.forge, folded_name(name.repository), id, tx.now);
}

Result<std::optional<Credential>> perform(Transaction& tx, const FindCredential& request) {
  return only_credential(
      credentials_where(tx, "hash = $1 AND expires_at > $2", request.hash, tx.now));
}

Result<std::vector<Credential>> perform(Transaction& tx, const ListTokens& /*request*/) {
  return credentials_where(tx, "kind = $1 ORDER BY name", CredentialKind::token);
}

}  // namespace troupe
