#include "actors/publisher/forge_publisher.hpp"

#include <spdlog/spdlog.h>

#include "actors/publisher/publication_steps.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/runtime/forge_checkout.hpp"

namespace troupe {
namespace {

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
  node_context().forge_publishers.update([this](auto& all) { all[forge_] = this; });
  look();
  return {
      [this](const Committed&) { look(); },
      [this](const Stepped& stepped) { on_stepped(stepped.note); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(trouble_); },
  };
}

// A node that a command started may lack the token, and would give up for want of it.
void ForgePublisher::take_next() {
  if (node_context().on_demand) {
    rest();
    return;
  }
  ask_store(NextPublication{forge_}, [this](const Result<DuePublication>& due) {
    due ? take_on(*due) : finish(failure_of(due));
  });
}

void ForgePublisher::take_on(const DuePublication& due) {
  if (!due.root) {
    rest(due.next_due);
    return;
  }
  ask_store(LoadPublication{*due.root},
            [this, root = *due.root](Result<std::optional<Publication>> loaded) {
              if (!loaded) {
                set_aside(root, loaded.error());
              } else if (auto& publication = *loaded) {
                step(std::move(*publication));
              } else {
                finish(Done{});
              }
            });
}

void ForgePublisher::step(Publication publication) {
  auto& node = node_context();
  node.runtime->with_forge(
      forge_, ForgeLane::publishing,
      [self = ForgePublisherActor(this), config = node.config.get(), now = node.now,
       publication = std::move(publication)](ForgeLines& forges, const Host& host) {
        try {
          caf::anon_send(self, Stepped{take_step(publication, *config, forges, host, now)});
        } catch (const std::exception& bug) {
          caf::anon_send(
              self, Stepped{giving_up(publication.family.run.id, publication.version, bug.what())});
        }
      });
}

void ForgePublisher::on_stepped(const NotePublication& note) {
  if (std::exchange(trouble_, note.trouble) != note.trouble && !note.trouble.empty()) {
    spdlog::warn("run={} could not tell {}: {}", note.root.text, name_of(forge_), note.trouble);
  }
  ask_store(note, [this, note](const Result<Done>& stored) {
    if (stored && frees_checkout(note)) {
      // In the lane of checkouts, so that it cannot come after that of a retry.
      node_context().runtime->with_forge(
          forge_, ForgeLane::checkout,
          [folder = CheckoutFolder(node_context().config.get()->state, note.root)](auto&, auto&) {
            static_cast<void>(remove_tree(folder.root));  // At worst, retention will.
          });
    }
    finish(stored);
  });
}

void ForgePublisher::set_aside(const RunId& root, const Failure& failure) {
  failure.fault == Fault::internal ? on_stepped(giving_up(root, std::nullopt, failure.message))
                                   : finish(tl::unexpected(failure));
}

}  // namespace troupe
