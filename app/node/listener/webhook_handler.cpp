// This handler authenticates a delivery and stores it. The forge's intake decides on it later.

#include <array>
#include <atomic>
#include <memory>

#include <spdlog/spdlog.h>

#include "app/node/call.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/node/node.hpp"
#include "config/blocks/forges.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/secrets/secrets.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

// GitHub and GitLab wait for ten seconds.
constexpr Duration store_timeout = std::chrono::seconds(8);

// This outlasts a secret's command. A delivery is worth storing even after its forge has hung up.
constexpr Duration secret_timeout = std::chrono::minutes(1);

// Anyone can cause a rejection, so at most one a minute is logged for each status.
void log_rejection(const PublicRequest& request, const forges::Rejection& rejection) {
  static std::array<std::pair<unsigned, std::atomic<Instant>>, 2> logged{
      {{401, Instant()}, {404, Instant()}}};
  const auto now = request.node.context().now();
  for (auto& [status, last] : logged) {
    if (rejection.status == status && now - last.load() > std::chrono::minutes(1)) {
      last = now;
      spdlog::warn("a delivery from {} was turned away: {}", reading::excerpt(request.subject),
                   rejection.message);
    }
  }
}

void reject(const PublicRequest& request, const forges::Rejection& rejection) {
  log_rejection(request, rejection);
  request.respond(plain_answer(rejection.status, rejection.message));
}

void verify_and_store(const PublicRequest& request, ForgeType type,
                      const tl::expected<std::string, std::string>& secret) {
  if (!secret) {
    spdlog::error("a delivery from {} was turned away: {}", request.subject, secret.error());
    reject(request, {503, "the node cannot check this; see its log"});
    return;
  }
  const auto& node = request.node.context();
  auto envelope = forges::driver_of(type).open(request.headers, request.body, *secret, node.now());
  if (!envelope) {
    reject(request, envelope.error());
    return;
  }
  call(
      request.node.system(), node.store,
      StoreDelivery{{request.subject},
                    std::move(envelope->id),
                    std::move(envelope->event),
                    std::move(envelope->payload)},
      [respond = request.respond](const Result<Done>& stored) {
        respond(stored ? plain_answer(202, "stored")
                       : plain_answer(503, "the delivery could not be stored; send it again"));
      },
      store_timeout);
}

// A command may take seconds, during which the listener must go on answering others.
void verify_after_command(const PublicRequest& request, const Forge& forge) {
  const auto held = std::make_shared<const PublicRequest>(request);
  request.node.secret_threads().post(
      {.work = [held, type = forge.type, command = *forge.secret]() -> RequestThreads::Reply {
         return
             [held, type, secret = read_secret(command)] { verify_and_store(*held, type, secret); };
       },
       .refuse =
           [held, type = forge.type](const Failure& failure) {
             verify_and_store(*held, type, tl::unexpected(failure.message));
           },
       .deadline = secret_timeout,
       .lane = request.subject});
}

}  // namespace

void receive_webhook(const PublicRequest& request) {
  const auto config = request.node.context().config.get();
  const auto forge = config->forges.find({request.subject});
  if (forge == config->forges.end()) {
    reject(request, {404, "the path ends in no forge's name; " +
                              reading::advice_for_unknown_forge(request.subject, *config)});
  } else if (!forge->second.secret) {
    reject(request, {401, "this forge takes no webhooks; give it a `secret` in the node's config"});
  } else if (forge->second.secret->source == SecretRef::Source::command) {
    verify_after_command(request, forge->second);
  } else {
    verify_and_store(request, forge->second.type, read_secret(*forge->second.secret));
  }
}

}  // namespace troupe
