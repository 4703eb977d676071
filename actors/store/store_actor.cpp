#include "actors/store/store_actor.hpp"

#include <spdlog/spdlog.h>

#include "actors/store/transactions.hpp"
#include "drivers/log.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/reserve.hpp"

namespace troupe {
namespace {

template <class Request>
constexpr bool brings_new_work =
    std::is_same_v<Request, SubmitRuns> || std::is_same_v<Request, DispatchRun> ||
    std::is_same_v<Request, StoreDelivery> || std::is_same_v<Request, NotePoll> ||
    std::is_same_v<Request, SubmitExec>;

bool has_room_for_new_work(const Config& config) {
  return config.cluster || !lives_on_reserve(disk_room(config.state).bytes);
}

}  // namespace

template <class Request>
auto StoreWriter::batched() {
  using Reply = Result<typename Request::Reply>;
  return [this](Request& request) {
    auto promise = make_response_promise<Reply>();
    if (brings_new_work<Request> && !has_room_for_new_work(*node_context().config.get())) {
      promise.deliver(Reply(fail(Fault::storage, "the state's disk is full; make room on it")));
      return promise;
    }
    auto reply = std::make_shared<Reply>();
    if (waiting_.empty()) {
      send(this, Flush{});
    }
    waiting_.push_back({[reply, request = std::move(request)](Transaction& tx) {
                          if constexpr (requires { request.who; }) {
                            tx.who = request.who;
                          }
                          *reply = perform(tx, request);
                          tx.who.clear();
                        },
                        [reply, promise](const std::optional<Failure>& failure) mutable {
                          promise.deliver(failure ? Reply(tl::unexpected(*failure))
                                                  : std::move(*reply));
                        }});
    return promise;
  };
}

template <class... Requests>
StoreActor::behavior_type StoreWriter::handlers(RequestList<Requests...> /*requests*/) {
  return {
      batched<Requests>()...,
      [this](StandingClaim& claim) { standing_claim_ = std::move(claim); },
      [this](const CommittedElsewhere& news) { pass_on(news.kinds); },
      [this](Flush) { flush(); },
      [this](GetStatus) {
        return status(trouble_ ? trouble_->message
                               : fmt::format("transactions: {}", transactions_));
      },
  };
}

StoreActor::behavior_type StoreWriter::make_behavior() {
  for (const auto& role : roles_) {
    register_self(role);
  }
  return handlers(StoreRequests{});
}

void StoreWriter::on_exit() {
  for (const auto& job : std::exchange(waiting_, {})) {
    job.answer(Failure{Fault::unavailable, "the store is restarting"});
  }
  store_.reset();
}

void StoreWriter::flush() { commit(std::exchange(waiting_, {}), Mode::batch); }

// When a batch fails its jobs go one by one, so that a write which cannot be stored fails alone.
void StoreWriter::commit(std::span<const Job> jobs, Mode mode) {
  const auto committed = transact(jobs, mode);
  if (committed) {
    // A commit whose answer was lost has told nobody of its events.
    if (std::exchange(was_cut_off_, false)) {
      trouble_.reset();
      spdlog::info("the database is back");
      pass_on({});
    }
    if (!committed->events.empty()) {
      trouble_.reset();
      node_context().registry.publish(*committed);
      std::ranges::for_each(committed->events, log_event);
    }
    for (const auto& job : jobs) {
      job.answer(std::nullopt);
    }
  } else if (mode == Mode::alone || committed.error().fault == Fault::unavailable) {
    complain(committed.error());
    for (const auto& job : jobs) {
      job.answer(committed.error());
    }
  } else {
    for (const auto& job : jobs) {
      commit({&job, 1}, Mode::alone);
    }
  }
}

Result<Committed> StoreWriter::transact(std::span<const Job> jobs, Mode mode) {
  const auto config = node_context().config.get();
  if (!store_) {
    auto opened = Store::open(*config, sql::Access::read_write);
    if (!opened) {
      return failure_of(opened);
    }
    store_ = std::move(*opened);
  }
  ++transactions_;
  std::optional<Claimed> claimed;
  auto events = store_->transact(node_context().now(), [&](Transaction& tx) {
    // A node that was replaced while it was away would take its successor's work for its own.
    if (const auto why =
            config->cluster ? why_shut_out(tx, node_context().identity) : std::nullopt) {
      throw sql::Error(Fault::conflict, *why);
    }
    if (config->notify) {
      tx.notify_on = config->notify->on;
    }
    for (const auto& job : jobs) {
      job.perform(tx);
    }
    claimed = mode == Mode::batch ? make_standing_claim(tx) : std::nullopt;
  });
  if (!events) {
    return failure_of(events);
  }
  return Committed{std::move(*events), std::move(claimed)};
}

std::optional<Claimed> StoreWriter::make_standing_claim(Transaction& tx) const {
  const auto claim = standing_claim_ ? standing_claim_->after(tx.events) : std::nullopt;
  return claim ? std::optional(perform(tx, *claim).value()) : std::nullopt;
}

void StoreWriter::pass_on(std::vector<EventKind> kinds) {
  if (kinds.empty()) {
    kinds = node_context().registry.subscribed_kinds();
    kinds.push_back(EventKind::submitted);  // The dispatcher names no kinds.
  }
  Committed committed;
  for (const auto kind : kinds) {
    committed.events.push_back({.kind = kind});
  }
  node_context().registry.publish(committed);
}

void StoreWriter::complain(const Failure& failure) {
  if (!trouble_ || trouble_->message != failure.message) {
    spdlog::error("{}", failure.message);
  }
  trouble_ = failure;
  was_cut_off_ = was_cut_off_ || failure.fault == Fault::unavailable;
  if (failure.fault == Fault::storage) {
    node_context().store_failed_at.set(node_context().now());
  }
}

}  // namespace troupe
