// This file finds out who has sent a request to the listener.

#include <algorithm>

#include "app/api/responses.hpp"
#include "app/node/call.hpp"
#include "app/node/control/access_rules.hpp"
#include "app/node/credentials.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/node/node.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using OnCaller = std::function<void(Result<Caller>)>;

constexpr Duration between_notes_of_use = std::chrono::minutes(1);

struct Proof {
  CredentialKind kind = CredentialKind::token;
  std::string secret;
};

// A proxy in front of the node may use the header for a scheme of its own.
Proof proof_in(const PublicRequest& request, const Site& site) {
  constexpr std::string_view scheme = "bearer ";
  const auto header = request.header("authorization");
  if (reading::lower_case(header).starts_with(scheme)) {
    return {CredentialKind::token, std::string(reading::trim(header.substr(scheme.size())))};
  }
  return {CredentialKind::session, cookie_value(site, Cookie::session, request.header("cookie"))};
}

tl::unexpected<Failure> unknown_caller(CredentialKind kind) {
  return fail(Fault::unauthenticated,
              kind == CredentialKind::token
                  ? "the token is not known, has expired or was revoked"
                  : "sign in, or send a token as `Authorization: Bearer TOKEN`");
}

void note_use(Node& node, const Credential& token) {
  if (node.context().now() - token.used_at.value_or(Instant{}) >= between_notes_of_use) {
    call(node.system(), node.context().store, NoteCredentialUse{token.hash}, [](const auto&) {});
  }
}

void add_scope(Node& node, const ForgeName& forge, const Caller& caller, const OnCaller& then) {
  const auto on_answer = [caller, then](const Result<CheckedScope>& answer) {
    then(answer.map([&](const CheckedScope& rights) {
      auto scoped = caller;
      scoped.scope = rights.scope;
      scoped.checked_until = rights.checked_until;
      return scoped;
    }));
  };
  node.readers().read(ListRepositories{}, [&node, forge, person = caller.account, on_answer](
                                              const Result<std::vector<RepositoryName>>& stored) {
    if (!stored) {
      on_answer(failure_of(stored));
      return;
    }
    node.write_access().ask(
        {forge, person, known_repositories(forge, *node.context().config.get(), *stored)},
        on_answer);
  });
}

}  // namespace

// A person's role follows from the config as it is now, and not as it was when they signed in.
void find_caller(Node& node, const Site& site, const Credential& credential, const OnCaller& then) {
  Caller caller{.name = credential.name,
                .role = credential.role,
                .scope = std::nullopt,
                .credential = credential.hash};
  if (credential.kind == CredentialKind::token) {
    caller.name = "token " + credential.name;
    note_use(node, credential);
    then(caller);
  } else if (credential.site != site.id ||
             (credential.forge && credential.forge != site.web.login)) {
    then(unknown_caller(credential.kind));
  } else if (!credential.forge) {
    then(caller);
  } else if (std::ranges::count(site.web.admins, reading::lower_case(credential.name)) > 0) {
    caller.role = AccessRole::admin;
    then(caller);
  } else {
    caller.account = {credential.account, credential.name};
    add_scope(node, *credential.forge, caller, then);
  }
}

void authenticate(const PublicRequest& request, const OnCaller& then) {
  const auto& site = request.site.value();
  const auto proof = proof_in(request, site);
  const bool only_reads = request.method == "GET" || request.method == "HEAD";
  if (proof.secret.empty()) {
    then(unknown_caller(proof.kind));
  } else if (proof.kind == CredentialKind::session && !only_reads &&
             !is_own_origin(site, request.header("origin"))) {
    then(foreign_origin(site));
  } else {
    request.node.readers().read(
        FindCredential{hash_of_secret(proof.secret)},
        [&node = request.node, site, kind = proof.kind, then](const auto& found) {
          if (!found) {
            then(fail(Fault::unavailable, "the store fails or does not answer"));
          } else if (const auto& credential = *found; credential && credential->kind == kind) {
            find_caller(node, site, *credential, then);
          } else {
            then(unknown_caller(kind));
          }
        });
  }
}

void authorize(const PublicRequest& request, Permission permission,
               const std::function<void(const PublicRequest&)>& handle) {
  if (permission == Permission::anyone) {
    handle(request);
    return;
  }
  const auto decide = [=](const Result<Caller>& caller) {
    const auto allowed =
        caller.and_then([&](const Caller& known) { return check_permission(known, permission); });
    allowed ? handle(request) : request.respond(error_response(allowed.error()));
  };
  request.site ? authenticate(request, decide) : decide(Caller{.scope = std::nullopt});
}

}  // namespace troupe
