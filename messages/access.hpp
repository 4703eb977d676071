#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/forge.hpp"
#include "messages/repository_choice.hpp"

// These types say who is calling the API, and include the store's requests for their credentials.
namespace troupe {

// Each role may do all that the earlier ones may.
enum class AccessRole : std::uint8_t { viewer, operate, admin };

constexpr auto names(AccessRole /*tag*/) {
  using enum AccessRole;
  return name_table<AccessRole>({{viewer, "viewer"}, {operate, "operator"}, {admin, "admin"}});
}

struct RepositoryScope {
  ForgeName forge;
  std::set<std::string> folded_names;
  // These names have passed to another repository, so the scope has nothing from before that time.
  std::map<std::string, Instant> reused_names;
};

// A person who signs in through a forge has only some repositories. An empty Scope is everything.
using Scope = std::optional<RepositoryScope>;

inline bool covers(const Scope& scope, const std::optional<RepositoryName>& place) {
  return !scope || (place && place->forge == scope->forge &&
                    scope->folded_names.contains(folded_name(place->repository)));
}

// By default a caller can see nothing, so that one which is left unset opens nothing.
struct Caller {
  std::string name;  // The timeline names the caller so.
  AccessRole role = AccessRole::viewer;
  Scope scope = RepositoryScope{};
  bool is_owner = false;   // The caller has come through the node's socket.
  std::string credential;  // This is the hash of the token or session, and empty for the owner.
  Person account;  // Only a caller with a scope has an account, which is on the scope's forge.
  std::optional<Instant> checked_until;  // The forge is asked about the scope again at this time.
};

enum class CredentialKind : std::uint8_t { token, link, session };

constexpr auto names(CredentialKind /*tag*/) {
  using enum CredentialKind;
  return name_table<CredentialKind>({{token, "token"}, {link, "link"}, {session, "session"}});
}

// The store has only the hash of a credential's secret.
struct Credential {
  std::string hash;
  CredentialKind kind = CredentialKind::token;
  std::string name;  // This is the token's name, the forge's login, or whoever made the link.
  AccessRole role = AccessRole::viewer;
  std::string site;  // A link or a session holds only on the site that it was made for.
  std::optional<ForgeName> forge;  // Only a session from a forge's login has these two.
  std::string account;
  Instant created_at;
  Instant expires_at;
  std::optional<Instant> used_at;
};

// Fails if another token that has not expired has the same name.
struct SaveCredential {
  using Reply = Credential;
  Credential credential;
};

// Replaces a link with a session of the same name and role, or fails as unauthenticated.
struct RedeemLink {
  using Reply = Credential;
  std::string link_hash;
  Credential session;
};

struct RevokeToken {
  using Reply = Credential;
  std::string name;
};

struct EndSession {
  using Reply = Done;
  std::string hash;
};

struct NoteCredentialUse {
  using Reply = Done;
  std::string hash;
};

// Finds a credential that has not expired.
struct FindCredential {
  using Reply = std::optional<Credential>;
  std::string hash;
};

struct ListTokens {
  using Reply = std::vector<Credential>;
};

// Remembers the forge's id for the repository that has this name now.
struct NoteRepositoryId {
  using Reply = std::optional<Instant>;  // The name was found on another repository at this time.
  RepositoryName name;
  std::string id;
};

// Lists the repositories that have had a run or an event.
struct ListRepositories {
  using Reply = std::vector<RepositoryName>;
};

}  // namespace troupe
