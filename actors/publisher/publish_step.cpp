#include "actors/publisher/publish_step.hpp"

#include "drivers/posix/files.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_report_bytes = 1UL << 20;

}  // namespace

ForgeResult<Done> PublishStep::connect() {
  return clients.api(hosted.forge, config).map([&](std::shared_ptr<forges::Api> client) {
    api = std::move(client);
    return Done{};
  });
}

const forges::Driver& PublishStep::driver() const {
  return forges::driver_of(config.forges.at(hosted.forge).type);
}

// A token that lacks one right can still tell people so. One that has expired can do nothing.
bool PublishStep::may_pass(const ForgeError& error) const {
  using enum ForgeError::Kind;
  if (error.kind != denied || !api) {
    return error.kind == transient;
  }
  const auto is_shut_out = [](const auto& answer) {
    return !answer && (answer.error().kind == denied || answer.error().kind == transient);
  };
  const auto& about = publication.spec.about;
  return about ? is_shut_out(api->thread(about->subject))
               : is_shut_out(api->details(hosted.repository));
}

std::string PublishStep::report() const {
  if (!publication.shipment || root.attempts.empty()) {
    return "";
  }
  const AttemptFolder folder(config.state, {root.id, root.attempts.back().number});
  return masked(read_regular_file(folder.report(), max_report_bytes).value_or(""));
}

std::string PublishStep::masked(std::string text) const {
  const auto& state = config.state.native();
  for (auto at = text.find(state); at != std::string::npos; at = text.find(state, at + 1)) {
    text.replace(at, state.size(), "STATE");
  }
  return SecretMask(granted_secrets(publication.spec)).masked(text);
}

}  // namespace troupe
