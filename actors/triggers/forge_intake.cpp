#include "actors/triggers/forge_intake.hpp"

#include <spdlog/spdlog.h>

#include "actors/forge_retry_delay.hpp"
#include "actors/triggers/author_check.hpp"

namespace troupe {
namespace {

constexpr Duration longest_delay = std::chrono::hours(24);

// The same payload would only throw again.
ForgeResult<AuthorCheck> check_or_set_aside(const DueDelivery& due, const Config& config,
                                            ForgeClients& forges) {
  try {
    return check_author(*due.delivery, due.payload, config, forges);
  } catch (const std::exception& bug) {
    return AuthorCheck{.ignored = Ignored{IgnoreReason::internal_error, bug.what()}};
  }
}

}  // namespace

ForgeIntakeActor::behavior_type ForgeIntake::make_behavior() {
  subscribe_to({EventKind::delivery_stored});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](AuthorChecked& checked) { on_checked(std::move(checked)); },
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
          ForgeClients& forges, const Host& /*host*/) {
        caf::anon_send(self,
                       AuthorChecked{*due.delivery, check_or_set_aside(due, *config, forges)});
      });
}

void ForgeIntake::on_checked(AuthorChecked checked) {
  auto& [delivery, author_check] = checked;
  const auto then = std::bind_front(&ForgeIntake::finish, this);
  if (!author_check) {
    put_off(delivery, author_check.error());
  } else if (author_check->event) {
    trouble_.clear();
    const auto trigger = node_context().registry.find<ForgeTriggerActor>(
        std::string(name_of(author_check->event->type)));
    ask(this, trigger, MatchEvent{std::move(delivery), std::move(*author_check)}, then);
  } else {
    ask_store(DecideDelivery{delivery.seq, author_check->ignored}, then);
  }
}

// A token that lacks a right is worth waiting for too, since an operator can grant that.
void ForgeIntake::put_off(const Delivery& delivery, const ForgeError& error) {
  const auto then = std::bind_front(&ForgeIntake::finish, this);
  const auto now = node_context().now();
  const bool may_pass =
      error.kind == ForgeError::Kind::transient || error.kind == ForgeError::Kind::denied;
  if (!may_pass || now - delivery.received_at > longest_delay) {
    ask_store(DecideDelivery{delivery.seq, Ignored{IgnoreReason::lookup_failed, error.message}},
              then);
    return;
  }
  if (std::exchange(trouble_, error.message) != error.message) {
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
