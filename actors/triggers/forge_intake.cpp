#include "actors/triggers/forge_intake.hpp"

#include <spdlog/spdlog.h>

#include "actors/forge_retry_delay.hpp"
#include "drivers/store/codecs.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr Duration longest_delay = std::chrono::hours(24);

// A match may make several calls to a slow forge. A trigger actor that ends answers at once.
constexpr Duration match_deadline = std::chrono::minutes(15);

// GitHub allows 100 calls at once, which the publisher and the checkouts share.
constexpr std::size_t max_busy_subjects = 16;

// The intake loads further deliveries once it holds fewer than this.
constexpr std::size_t read_ahead = 128;

// A forge gives up on a webhook that is answered late, while a decision can wait. So once this many
// deliveries have come within one period, the intake loads no more until the period is over.
constexpr std::ptrdiff_t flood_size = 50;
constexpr Duration flood_period = std::chrono::milliseconds(250);

// The kind is left out, since some payloads do not say whether they are about a pull request.
std::string subject_of(const ReadDelivery& read) {
  if (!read.event) {
    return read.delivery.id;
  }
  const auto& subject = read.event->subject;
  return fmt::format("{}#{}", reading::lower_case(subject.repository.full_name), subject.number);
}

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
      [this](const Committed& committed) { on_stored(committed); },
      [this](PayloadsRead& read) { on_read(std::move(read)); },
      [this](const RetrySubject& retry) {
        ready_.push_front(retry.subject);
        look();
      },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail()); },
  };
}

void ForgeIntake::on_stored(const Committed& committed) {
  if (const auto now = clock().now(); now >= period_end_) {
    period_end_ = now + flood_period;
    arrivals_ = 0;
  }
  arrivals_ += std::ranges::count(committed.events, EventKind::delivery_stored, &Event::kind);
  look();
}

void ForgeIntake::take_next() {
  start_subjects();
  if (quiet_until_ > node_context().now()) {
    rest(quiet_until_);
  } else if (node_context().on_demand || taken_.size() >= read_ahead) {
    rest();
  } else if (const auto left = period_end_ - clock().now();
             arrivals_ > flood_size && left.count() > 0) {
    rest(node_context().now() + std::chrono::ceil<Duration>(left));
  } else {
    ask_store(NextDeliveries{forge_, taken_}, [this](Result<DueDeliveries> found) {
      found ? read_payloads(std::move(*found)) : finish(failure_of(found));
    });
  }
}

// A payload can be large, so it is parsed in a lane and not on the actors' threads.
void ForgeIntake::read_payloads(DueDeliveries found) {
  const auto config = node_context().config.get();
  const auto settings = settings_of(forge_, *config);
  // A reload that removes the forge also ends this actor, and its deliveries stay pending.
  if (found.due.empty() || !settings) {
    rest(found.next_due);
    return;
  }
  node_context().runtime->with_forge(
      {ForgeLane::Kind::intake, forge_},
      [self = ForgeIntakeActor(this), type = (*settings)->type, due = std::move(found.due)](
          ForgeClients& /*forges*/, const Host& /*host*/) {
        PayloadsRead read;
        for (const auto& [delivery, payload] : due) {
          read.deliveries.push_back({delivery, read_payload(type, delivery, payload)});
        }
        caf::anon_send(self, std::move(read));
      });
}

void ForgeIntake::on_read(PayloadsRead read) {
  for (auto& next : read.deliveries) {
    const auto subject = subject_of(next);
    if (!subjects_.contains(subject)) {
      ready_.push_back(subject);
    }
    taken_.insert(next.delivery.seq);
    subjects_[subject].push_back(std::move(next));
  }
  finish(Done{});
}

void ForgeIntake::start_subjects() {
  while (!ready_.empty() && subjects_.size() - ready_.size() < max_busy_subjects &&
         quiet_until_ <= node_context().now()) {
    const auto subject = std::move(ready_.front());
    ready_.pop_front();
    decide_first(subject);
  }
}

void ForgeIntake::decide_first(const std::string& subject) {
  const auto& [delivery, event] = subjects_.at(subject).front();
  if (!event) {
    ask_store(DecideDelivery{delivery.seq, event.error()},
              std::bind_front(&ForgeIntake::on_decided, this, subject));
    return;
  }
  const auto trigger =
      node_context().registry.find<ForgeTriggerActor>(std::string(name_of(event->type)));
  ask(
      this, trigger, MatchEvent{delivery, *event, subject},
      [this, subject](const Result<ForgeResult<Done>>& matched) {
        if (!matched) {
          on_decided(subject, failure_of(matched));
        } else if (!*matched) {
          postpone(subject, matched->error());
        } else {
          trouble_.clear();
          on_decided(subject, Done{});
        }
      },
      match_deadline);
}

// A token that lacks a right is worth waiting for too, since an operator can grant that.
void ForgeIntake::postpone(const std::string& subject, const ForgeError& error) {
  const auto& delivery = subjects_.at(subject).front().delivery;
  const auto then = std::bind_front(&ForgeIntake::on_decided, this, subject);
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
  quiet_until_ = std::max(quiet_until_, now + error.retry_after.value_or(Duration()));
  ask_store(
      PostponeDelivery{delivery.seq, now + forge_retry_delay(delivery.tries, error.retry_after),
                       error.message},
      then);
}

void ForgeIntake::on_decided(const std::string& subject, const Result<Done>& stored) {
  if (!stored) {
    delayed_send(this, delay_after(stored.error()), RetrySubject{subject});
    return;
  }
  auto& waiting = subjects_.at(subject);
  taken_.erase(waiting.front().delivery.seq);
  waiting.pop_front();
  if (waiting.empty()) {
    subjects_.erase(subject);
  } else {
    ready_.push_front(subject);
  }
  start_subjects();
  look();
}

std::string ForgeIntake::detail() const {
  return node_context().config.get()->forges.contains(forge_) ? trouble_ : "not configured";
}

}  // namespace troupe
