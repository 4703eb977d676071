#include "actors/publisher/forge_publisher.hpp"

#include <spdlog/spdlog.h>

#include "actors/publisher/publication_steps.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/stopping.hpp"
#include "drivers/state/checkout_folder.hpp"

namespace troupe {
namespace {

// Steps are limited because each takes a thread, and may run git.
constexpr std::size_t max_busy_repositories = 16;

NotePublication giving_up(const RunId& root, std::optional<int> version, const std::string& bug) {
  return {.root = root,
          .version = version,
          .shipment = Shipment{.changes = {.state = ChangeState::kept,
                                           .message = "internal-error: " + bug}},
          .finished = true};
}

// Changes that were kept can still be published by hand.
bool frees_checkout(const NotePublication& note) {
  return note.finished && !note.retry_at && note.shipment &&
         note.shipment->changes.state != ChangeState::kept;
}

}  // namespace

ForgePublisherActor::behavior_type ForgePublisher::make_behavior() {
  subscribe_to({EventKind::publication_due});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](const Stepped& stepped) { on_stepped(stepped); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(troubles_.empty() ? "" : troubles_.begin()->second); },
  };
}

// A node that a command started may lack a service's token, so it publishes only for commands.
void ForgePublisher::take_next() {
  if (stepping_.size() >= max_busy_repositories) {
    rest();
  } else if (quiet_until_ > node_context().now()) {
    rest(quiet_until_);
  } else {
    term_ = node_context().lease.term();
    ask_store(NextPublication{forge_, stepping_, node_context().on_demand},
              [this](const Result<DuePublication>& due) {
                due ? take_on(*due) : finish(failure_of(due));
              });
  }
}

void ForgePublisher::take_on(const DuePublication& due) {
  if (!due.root) {
    rest(due.next_due);
    return;
  }
  ask_store(LoadPublication{*due.root}, [this, root = *due.root, repository = due.repository](
                                            Result<std::optional<Publication>> loaded) {
    if (!loaded && loaded.error().fault != Fault::internal) {
      finish(failure_of(loaded));
      return;
    }
    if (!loaded) {
      stepping_.insert(repository);
      on_stepped({repository, giving_up(root, std::nullopt, loaded.error().message)});
    } else if (auto& publication = *loaded) {
      stepping_.insert(repository);
      step(repository, std::move(*publication));
    }
    finish(Done{});
  });
}

void ForgePublisher::step(const std::string& repository, Publication publication) {
  auto& node = node_context();
  node.runtime->with_forge(
      {ForgeLane::Kind::publishing, forge_, repository},
      [self = ForgePublisherActor(this), config = node.config.get(), now = node.now, repository,
       &lease = node.lease, term = term_,
       publication = std::move(publication)](ForgeClients& forges, const Host& host) {
        // Another node takes the publication over if this one is given up, as while it is frozen.
        const StopWhen lapsed([&] { return lease.has_ended(term, LeaseWatch::Clock::now()); });
        Stepped stepped{repository};
        try {
          stepped.note = take_step(publication, *config, forges, host, now);
        } catch (const std::exception& bug) {
          stepped.note = giving_up(publication.family.run.id, publication.version, bug.what());
        }
        caf::anon_send(self, std::move(stepped));
      });
}

void ForgePublisher::on_stepped(const Stepped& stepped) {
  log_trouble(stepped);
  ask_store(stepped.note, [this, stepped](const Result<Done>& stored) {
    if (!stored) {
      quiet_until_ = node_context().now() + delay_after(stored.error());
    } else if (frees_checkout(stepped.note)) {
      remove_checkout(stepped);
    }
    stepping_.erase(stepped.repository);
    look();
  });
}

void ForgePublisher::log_trouble(const Stepped& stepped) {
  const auto& [repository, note] = stepped;
  if (note.trouble.empty()) {
    troubles_.erase(repository);
  } else if (std::exchange(troubles_[repository], note.trouble) != note.trouble) {
    spdlog::warn("run={} could not tell {}: {}", note.root.text, forge_.text, note.trouble);
  }
}

// The removal goes in the lane of checkouts, so that it cannot come after the checkout of a retry.
void ForgePublisher::remove_checkout(const Stepped& stepped) {
  const CheckoutFolder folder(node_context().config.get()->state, stepped.note.root);
  node_context().runtime->with_forge(
      {ForgeLane::Kind::checkout, forge_, stepped.repository}, [folder](auto&, auto&) {
        static_cast<void>(remove_tree(folder.root));  // At worst, retention will.
      });
}

}  // namespace troupe
