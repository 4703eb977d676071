#pragma once

#include <optional>
#include <string>

#include "drivers/store/transaction.hpp"
#include "messages/access.hpp"

// These functions load and save tokens, sign-in links and sessions.
namespace troupe {

void save_credential(Transaction& tx, const Credential& credential);
void save_credential_use(Transaction& tx, const std::string& hash);
void delete_credential(Transaction& tx, const std::string& hash);

// An expired token is listed until it is revoked or replaced.
std::optional<Credential> load_token(Transaction& tx, const std::string& name);
void delete_expired_sessions(Transaction& tx);

// Deletes all but the newest `kept` sessions of a forge's account.
void delete_older_sessions(Transaction& tx, const Credential& session, int kept);

// Returns when the name last came with another id than before, if it ever did.
std::optional<Instant> save_repository_id(Transaction& tx, const RepositoryName& name,
                                          const std::string& id);

}  // namespace troupe
