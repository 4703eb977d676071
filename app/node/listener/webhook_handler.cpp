// These handlers authenticate a forge's delivery, or a post to a webhook rule, and have it stored.

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include <spdlog/spdlog.h>

#include "app/node/call.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/node/node.hpp"
#include "config/blocks/forges.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/secrets/secrets.hpp"
#include "messages/actors/forges.hpp"
#include "messages/text/strings.hpp"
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

void verify_and_store(ForgeType type, const PublicRequest& request, const std::string& secret) {
  const auto& node = request.node.context();
  auto envelope = forges::driver_of(type).open(request.headers, request.body, secret, node.now());
  if (!envelope) {
    reject(request, envelope.error());
    return;
  }
  call(
      request.node.system(), node.side_store,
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

bool has_rule_token(const PublicRequest& request, const std::string& token) {
  constexpr std::string_view scheme = "bearer ";
  const auto given = forges::header_of(request.headers, "authorization");
  return (reading::lower_case(given).starts_with(scheme) &&
          forges::same_secret(reading::trim(std::string_view(given).substr(scheme.size())),
                              token)) ||
         forges::same_secret(forges::header_of(request.headers, "x-hub-signature-256"),
                             "sha256=" + forges::to_hex(forges::hmac_sha256(token, request.body)));
}

http::Response answer_to_post(const Result<std::vector<Submitted>>& stored) {
  if (!stored) {
    return stored.error().fault == Fault::invalid
               ? plain_answer(400, stored.error().message)
               : plain_answer(503, "the post could not be stored; send it again");
  }
  if (stored->empty()) {
    return plain_answer(429, "this rule has started 10 runs within an hour; send it again later");
  }
  const bool is_repeat = std::ranges::all_of(*stored, &Submitted::replayed);
  return plain_answer(
      202, (is_repeat ? "a repeat of run " : "started run ") + stored->front().run.id.text);
}

void verify_and_fire(const PublicRequest& request, const std::string& token) {
  constexpr std::size_t max_payload_bytes = 1UL << 20;
  if (!has_rule_token(request, token)) {
    reject(request,
           {401, "give the rule's token as a bearer, or sign with it in X-Hub-Signature-256"});
  } else if (request.body.size() > max_payload_bytes) {
    reject(request, {413, "a post to a rule may have 1 MiB"});
  } else {
    call(
        request.node.system(), request.node.context().registry.slot<WebhookTriggerActor>(),
        WebhookPosted{request.subject, request.body},
        [respond = request.respond,
         rule = request.subject](const Result<std::vector<Submitted>>& stored) {
          const auto answer = answer_to_post(stored);
          if (answer.status != 202) {
            spdlog::warn("a post to the rule {} was turned away: {}", rule,
                         reading::trim(answer.body));
          }
          respond(answer);
        },
        store_timeout);
  }
}

using Verifier = std::function<void(const PublicRequest&, const std::string& secret)>;

void verify(const PublicRequest& request, const Verifier& verifier,
            const tl::expected<std::string, std::string>& secret) {
  if (secret) {
    verifier(request, *secret);
    return;
  }
  spdlog::error("a delivery from {} was turned away: {}", request.subject, secret.error());
  reject(request, {503, "the node cannot check this; see its log"});
}

// A command may take seconds, during which the listener must go on answering others.
void with_secret(const PublicRequest& request, const SecretRef& secret, const Verifier& verifier) {
  if (secret.source != SecretRef::Source::command) {
    verify(request, verifier, read_secret(secret));
    return;
  }
  const auto held = std::make_shared<const PublicRequest>(request);
  request.node.secret_threads().post(
      {.work = [held, verifier, secret]() -> RequestThreads::Reply {
         return [held, verifier, value = read_secret(secret)] { verify(*held, verifier, value); };
       },
       .refuse =
           [held, verifier](const Failure& failure) {
             verify(*held, verifier, tl::unexpected(failure.message));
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
  } else {
    with_secret(request, *forge->second.secret,
                std::bind_front(verify_and_store, forge->second.type));
  }
}

void receive_post_for_rule(const PublicRequest& request) {
  const auto config = request.node.context().config.get();
  const auto trigger = std::ranges::find(config->triggers, request.subject, &Trigger::id);
  if (trigger == config->triggers.end() || !std::holds_alternative<WebhookRule>(trigger->on)) {
    reject(request, {404, "the path ends in no webhook rule's id"});
  } else {
    with_secret(request, std::get<WebhookRule>(trigger->on).token, verify_and_fire);
  }
}

}  // namespace troupe
