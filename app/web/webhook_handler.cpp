// Proves where a delivery comes from and stores it. All else is decided afterwards.

#include <array>
#include <atomic>

#include <spdlog/spdlog.h>

#include "app/node/call.hpp"
#include "app/node/node.hpp"
#include "app/web/visit.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/secrets/secrets.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

// GitHub and GitLab wait for ten seconds.
constexpr Duration store_timeout = std::chrono::seconds(8);

tl::expected<StoreDelivery, forges::Rejection> open_delivery(const Visit& visit) {
  const auto& node = visit.node.context();
  const auto config = node.config.get();
  const auto forge = config->forges.find({visit.subject});
  if (forge == config->forges.end()) {
    reading::Names known;
    for (const auto& [name, settings] : config->forges) {
      known.push_back(name.text);
    }
    const auto advice =
        known.empty() ? "the config has no `forges`" : reading::suggest(visit.subject, known);
    return tl::unexpected(forges::Rejection{404, "the path ends in no forge's name; " + advice});
  }
  const auto secret = read_secret(forge->second.secret);
  if (!secret) {
    spdlog::error("a delivery from {} was turned away: {}", visit.subject, secret.error());
    return tl::unexpected(forges::Rejection{503, "the node cannot check this; see its log"});
  }
  return forges::driver_of(forge->second.type)
      .open(visit.request.headers, visit.request.body, *secret, node.now())
      .map([&](forges::Envelope envelope) {
        return StoreDelivery{forge->first, std::move(envelope.id), std::move(envelope.event),
                             std::move(envelope.payload)};
      });
}

// Anyone can cause one, so the log hears of at most one a minute of either kind.
void mention(const Visit& visit, const forges::Rejection& rejection) {
  static std::array<std::pair<unsigned, std::atomic<Instant>>, 2> mentioned{
      {{401, Instant()}, {404, Instant()}}};
  const auto now = visit.node.context().now();
  for (auto& [status, last] : mentioned) {
    if (rejection.status == status && now - last.load() > std::chrono::minutes(1)) {
      last = now;
      spdlog::warn("a delivery from {} was turned away: {}", reading::excerpt(visit.subject),
                   rejection.message);
    }
  }
}

}  // namespace

void receive_webhook(const Visit& visit) {
  auto delivery = open_delivery(visit);
  if (!delivery) {
    mention(visit, delivery.error());
    visit.respond(plain_answer(delivery.error().status, delivery.error().message));
    return;
  }
  call(
      visit.node.system(), visit.node.context().store, std::move(*delivery),
      [respond = visit.respond](const Result<Done>& stored) {
        respond(stored ? plain_answer(202, "stored")
                       : plain_answer(503, "the delivery could not be stored; send it again"));
      },
      store_timeout);
}

}  // namespace troupe
