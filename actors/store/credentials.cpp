// Tokens, sign-in links and sessions.

#include "drivers/store/credentials.hpp"

#include <fmt/core.h>

#include "actors/store/transactions.hpp"

namespace troupe {
namespace {

// Anyone with an account on the forge can sign in, so the sessions of one account are bounded.
constexpr int max_sessions_of_an_account = 20;

std::optional<Credential> find_credential(Transaction& tx, const std::string& hash) {
  return perform(tx, FindCredential{hash}).value();
}

}  // namespace

Result<Credential> perform(Transaction& tx, const SaveCredential& request) {
  const auto& wanted = request.credential;
  if (auto stored = find_credential(tx, wanted.hash)) {
    return std::move(*stored);
  }
  if (const auto other =
          wanted.kind == CredentialKind::token ? load_token(tx, wanted.name) : std::nullopt) {
    if (other->expires_at > tx.now) {
      return fail(Fault::conflict,
                  fmt::format("there is a token named {0} already; choose another name, or run "
                              "`troupe token revoke {0}` first",
                              wanted.name));
    }
    delete_credential(tx, other->hash);
  }
  delete_expired_sessions(tx);
  if (wanted.forge) {
    delete_older_sessions(tx, wanted, max_sessions_of_an_account - 1);
  }
  save_credential(tx, wanted);
  return wanted;
}

Result<Credential> perform(Transaction& tx, const RedeemLink& request) {
  auto session = request.session;
  if (auto stored = find_credential(tx, session.hash)) {
    return std::move(*stored);
  }
  const auto link = find_credential(tx, request.link_hash);
  if (!link || link->kind != CredentialKind::link || link->site != session.site) {
    return fail(Fault::unauthenticated,
                "this link has been used or has expired; `troupe web` prints a new one");
  }
  delete_credential(tx, link->hash);
  session.name = link->name;
  session.role = link->role;
  save_credential(tx, session);
  return session;
}

Result<Credential> perform(Transaction& tx, const RevokeToken& request) {
  auto token = load_token(tx, request.name);
  if (!token) {
    return fail(
        Fault::not_found,
        fmt::format("no token is named \"{}\"; `troupe token list` shows them", request.name));
  }
  delete_credential(tx, token->hash);
  return std::move(*token);
}

Result<Done> perform(Transaction& tx, const EndSession& request) {
  if (const auto found = find_credential(tx, request.hash);
      found && found->kind == CredentialKind::session) {
    delete_credential(tx, request.hash);
  }
  return Done{};
}

Result<std::optional<Instant>> perform(Transaction& tx, const NoteRepositoryId& request) {
  return save_repository_id(tx, request.name, request.id);
}

Result<Done> perform(Transaction& tx, const NoteCredentialUse& request) {
  save_credential_use(tx, request.hash);
  return Done{};
}

}  // namespace troupe
