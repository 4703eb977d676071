#include "actors/triggers/forge_intake.hpp"

#include <spdlog/spdlog.h>

#include "actors/forge_patience.hpp"
#include "actors/triggers/vetting.hpp"

namespace troupe {
namespace {

constexpr Duration longest_delay = std::chrono::hours(24);

// The same payload would only throw again.
Asked<Vetting> vet_or_set_aside(const DueDelivery& due, const Config& config, ForgeLines& forges) {
  try {
    return vet(*due.delivery, due.payload, config, forges);
  } catch (const std::exception& bug) {
    return Vetting{.ignored = Ignored{IgnoreReason::internal_error, bug.what()}};
  }
}

}  // namespace

ForgeIntakeActor::behavior_type ForgeIntake::make_behavior() {
  node_context().intakes.update([this](auto& all) { all[forge_] = this; });
  look();
  return {
      [this](const Committed&) { look(); },
      [this](Vetted& vetted) { on_vetted(std::move(vetted)); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail()); },
  };
}

void ForgeIntake::take_next() {
  if (node_context().on_demand) {
    rest();
  } else if (quiet_until_ > node_context().now()) {
    rest(quiet_until_);
  } else {
    ask_store(NextDelivery{forge_}, [this](Result<DueDelivery> due) {
      due ? take_on(std::move(*due)) : finish(failure_of(due));
    });
  }
}

void ForgeIntake::take_on(DueDelivery due) {
  if (!due.delivery) {
    rest(due.next_due);
    return;
  }
  node_context().runtime->with_forge(
      {ForgeLane::Kind::intake, forge_},
      [self = ForgeIntakeActor(this), config = node_context().config.get(), due = std::move(due)](
          ForgeLines& forges, const Host& /*host*/) {
        caf::anon_send(self, Vetted{*due.delivery, vet_or_set_aside(due, *config, forges)});
      });
}

void ForgeIntake::on_vetted(Vetted vetted) {
  auto& [delivery, vetting] = vetted;
  const auto then = std::bind_front(&ForgeIntake::finish, this);
  if (!vetting) {
    put_off(delivery, vetting.error());
  } else if (vetting->event) {
    trouble_.clear();
    const auto trigger = node_context().forge_triggers.get()[vetting->event->type];
    ask(this, trigger, Consider{std::move(delivery), std::move(*vetting)}, then);
  } else {
    ask_store(DecideDelivery{delivery.seq, vetting->ignored}, then);
  }
}

// A token that lacks a right is worth waiting for too, since an operator can grant that.
void ForgeIntake::put_off(const Delivery& delivery, const ForgeError& error) {
  const auto then = std::bind_front(&ForgeIntake::finish, this);
  const auto now = node_context().now();
  const bool may_pass =
      error.kind == ForgeError::Kind::passing || error.kind == ForgeError::Kind::denied;
  if (!may_pass || now - delivery.received_at > longest_delay) {
    ask_store(DecideDelivery{delivery.seq, Ignored{IgnoreReason::lookup_failed, error.message}},
              then);
    return;
  }
  if (std::exchange(trouble_, error.message) != error.message) {
    spdlog::warn("a delivery from {} has to wait: {}", name_of(forge_), error.message);
  }
  quiet_until_ = now + error.retry_after.value_or(Duration());
  ask_store(PostponeDelivery{delivery.seq, now + forge_patience(delivery.tries, error.retry_after),
                             error.message},
            then);
}

std::string ForgeIntake::detail() const {
  return node_context().config.get()->forges.contains(forge_) ? trouble_ : "not configured";
}

}  // namespace troupe
