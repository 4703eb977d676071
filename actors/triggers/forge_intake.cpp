#include "actors/triggers/forge_intake.hpp"

#include <spdlog/spdlog.h>

#include "actors/forge_retry_delay.hpp"
#include "drivers/store/codecs.hpp"

namespace troupe {
namespace {

constexpr Duration longest_delay = std::chrono::hours(24);

// A match may make several calls to a slow forge. A trigger actor that ends answers at once.
constexpr Duration match_deadline = std::chrono::minutes(15);

// A payload that causes an exception is set aside, since it would only cause it again.
tl::expected<ForgeEvent, Ignored> read_payload(ForgeType type, const Delivery& delivery,
                                               std::string_view payload) {
  try {
    if (delivery.event.starts_with(found_prefix) || delivery.event.starts_with(polled_prefix)) {
      return decode<ForgeEvent>(payload).value();
    }
    return forges::driver_of(type).read(delivery.event, payload);
  } catch (const std::exception& bug) {
    return tl::unexpected<Ignored>({IgnoreReason::internal_error, bug.what()});
  }
}

}  // namespace

ForgeIntakeActor::behavior_type ForgeIntake::make_behavior() {
  subscribe_to({EventKind::delivery_stored});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](PayloadRead& read) { on_read(std::move(read)); },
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
  const auto config = node_context().config.get();
  const auto settings = settings_of(forge_, *config);
  if (!settings) {
    postpone(*due.delivery, settings.error());
    return;
  }
  // A payload can be large, so it is parsed in the lane and not on the actors' threads.
  node_context().runtime->with_forge(
      {ForgeLane::Kind::intake, forge_},
      [self = ForgeIntakeActor(this), type = (*settings)->type, delivery = std::move(*due.delivery),
       payload = std::move(due.payload)](ForgeClients& /*forges*/, const Host& /*host*/) {
        caf::anon_send(self, PayloadRead{delivery, read_payload(type, delivery, payload)});
      });
}

void ForgeIntake::on_read(PayloadRead read) {
  if (!read.event) {
    ask_store(DecideDelivery{read.delivery.seq, read.event.error()},
              std::bind_front(&ForgeIntake::finish, this));
    return;
  }
  const auto trigger =
      node_context().registry.find<ForgeTriggerActor>(std::string(name_of(read.event->type)));
  ask(
      this, trigger, MatchEvent{read.delivery, std::move(*read.event)},
      [this, delivery = read.delivery](const Result<ForgeResult<Done>>& matched) {
        if (!matched) {
          finish(failure_of(matched));
        } else if (!*matched) {
          postpone(delivery, matched->error());
        } else {
          trouble_.clear();
          finish(Done{});
        }
      },
      match_deadline);
}

// A token that lacks a right is worth waiting for too, since an operator can grant that.
void ForgeIntake::postpone(const Delivery& delivery, const ForgeError& error) {
  const auto then = std::bind_front(&ForgeIntake::finish, this);
  const auto now = node_context().now();
  const bool is_worth_waiting =
      error.kind == ForgeError::Kind::transient || error.kind == ForgeError::Kind::denied;
  if (!is_worth_waiting || now - delivery.received_at > longest_delay) {
    ask_store(DecideDelivery{delivery.seq, Ignored{IgnoreReason::lookup_failed, error.message}},
              then);
    return;
  }
  if (!error.is_routine && std::exchange(trouble_, error.message) != error.message) {
    spdlog::warn("a delivery from {} has to wait: {}", forge_.text, error.message);
  }
  quiet_until_ = now + error.retry_after.value_or(Duration());
  ask_store(
      PostponeDelivery{delivery.seq, now + forge_retry_delay(delivery.tries, error.retry_after),
                       error.message},
      then);
}

std::string ForgeIntake::detail() const {
  return node_context().config.get()->forges.contains(forge_) ? trouble_ : "not configured";
}

}  // namespace troupe
