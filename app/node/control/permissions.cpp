// Every request to the API passes through `authorize` on its way to its handler.

#include "app/node/control/access_rules.hpp"
#include "app/node/control/exchange.hpp"

namespace troupe {
namespace {

using Handle = std::function<void(const Exchange&)>;

// The caller's scope may be some minutes old, so the forge is asked again before an action.
void confirm_and_handle(Exchange exchange, const RepositoryScope& wanted, const Handle& handle) {
  auto& access = exchange.node.write_access();
  WriteAccess::Question question{wanted.forge,
                                 exchange.caller.account,
                                 {wanted.folded_names.begin(), wanted.folded_names.end()},
                                 RightsFor::acting};
  access.ask(std::move(question),
             [asking = std::move(exchange), handle](const Result<CheckedScope>& answer) mutable {
               if (!answer) {
                 asking.refuse(answer.error());
               } else if (answer->scope.folded_names.empty()) {
                 asking.refuse({Fault::forbidden, "this needs write access to the repository"});
               } else {
                 asking.caller.scope = answer->scope;
                 handle(asking);
               }
             });
}

// A prefix of an id is not taken, since its being ambiguous would tell of other runs.
void check_run_and_handle(const Exchange& exchange, Permission permission, const Handle& handle) {
  exchange.node.readers().read(
      FindRunInScope{{exchange.subject}, exchange.caller.scope},
      [=](const Result<std::optional<RepositoryName>>& found) {
        if (!found) {
          exchange.refuse(found.error());
        } else if (permission == Permission::view_run) {
          handle(exchange);
        } else {
          const auto [forge, repository] = found->value_or(RepositoryName{});
          confirm_and_handle(exchange, {forge, {folded_name(repository)}}, handle);
        }
      });
}

}  // namespace

void authorize(Exchange exchange, Permission permission, const Handle& handle) {
  const auto scope = exchange.caller.scope;
  const bool names_a_node = exchange.query.contains("node");
  const auto allowed = check_permission(exchange.caller, permission).and_then([&](Done) {
    return check_permission(exchange.caller, names_a_node ? Permission::view_node : permission);
  });
  if (!allowed) {
    exchange.refuse(allowed.error());
  } else if (names_a_node && exchange.is_elsewhere(exchange.parameter("node"))) {
    exchange.pass_to(exchange.parameter("node"));
  } else if (scope &&
             (permission == Permission::view_run || permission == Permission::operate_run)) {
    check_run_and_handle(exchange, permission, handle);
  } else if (scope && permission == Permission::operate) {
    confirm_and_handle(std::move(exchange), *scope, handle);
  } else {
    handle(exchange);
  }
}

}  // namespace troupe
