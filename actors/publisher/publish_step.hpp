#pragma once

#include <memory>
#include <string>
#include <utility>

#include "drivers/forges/forge_clients.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "messages/publication.hpp"

namespace troupe {

// What one step of a publication works with. Its references point into it, so it is never copied.
struct PublishStep {
  Publication publication;
  const Config& config;
  ForgeClients& clients;
  const Host& host;
  const RunRecord& root = publication.family.run;
  const HostedRepository& hosted = *publication.spec.hosted;
  CheckoutFolder checkout{config.state, root.id};
  NotePublication note{root.id, publication.version};
  std::shared_ptr<forges::Api> api;
  bool is_acting = false;

  // Only a step that has connected can use `api` and `driver`.
  ForgeResult<Done> connect();
  [[nodiscard]] const forges::Driver& driver() const;

  // Tells whether waiting may cure the error.
  [[nodiscard]] bool may_pass(const ForgeError& error) const;

  // Returns the root's report as it may be published, or "" before the family has ended.
  [[nodiscard]] std::string report() const;

  // Takes the job's secrets and the node's paths out of a text that is to be published.
  [[nodiscard]] std::string masked(std::string text) const;
};

// Returns who Troupe's commits are from. If that is no account, `changes` gets a remark.
ForgeResult<repositories::Committer> find_committer(PublishStep& step, Changes& changes);

// Reads the family's changes, and makes commits of those that are to be published.
ForgeResult<Done> commit_changes(PublishStep& step, Shipment& shipment);

// Pushes the commits, and opens their pull request unless they have one.
ForgeResult<Done> ship(PublishStep& step, Shipment& shipment);

// Takes the next step with the family's actions. The last one sets the commit status.
ForgeResult<Done> act(PublishStep& step, Shipment& shipment);

// Sets the status of a family that has not ended, unless the commit has it already.
ForgeResult<Done> set_pending_status(PublishStep& step, ShownProgress& shown);

// An error that names a delay is waited for like a forge that is down.
template <class T>
ForgeResult<T> on_disk(Result<T> result) {
  return std::move(result).map_error([](const Failure& failure) {
    using enum ForgeError::Kind;
    return failure.fault == Fault::storage
               ? ForgeError{transient, failure.message, std::chrono::seconds(1)}
               : ForgeError{refused, failure.message};
  });
}

inline void remark(Changes& changes, const std::string& sentence) {
  changes.message += (changes.message.empty() || sentence.empty() ? "" : " ") + sentence;
}

}  // namespace troupe
