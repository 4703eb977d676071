#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace troupe {

// Never defined. Argument-dependent lookup finds it for Troupe's types alone.
void is_local_message(const auto&);

// A request names its reply, which arrives as a Result.
template <class Request>
using Answers = typename caf::replies_to<Request>::template with<Result<typename Request::Reply>>;

struct ActorStatus;

struct GetStatus {
  using Reply = ActorStatus;
};

// What every actor answers.
using Inspectable = caf::typed_actor<Answers<GetStatus>>;

struct ChildInfo {
  std::string name;
  std::string kind;
  int restarts = 0;
  Inspectable handle;      // Null while it waits for its restart.
  bool temporary = false;  // It ends when its work is done.
};

struct ActorStatus {
  std::size_t mailbox = 0;
  std::uint64_t handled = 0;
  Duration uptime{};
  std::string detail;
  std::vector<ChildInfo> children;
};

// An actor's timer ran out. A newer timer outdates it.
struct Wake {
  std::uint64_t timer = 0;
};

// The node has a new config.
struct Reconfigured {};

}  // namespace troupe

// Out here, since within `troupe` ordinary lookup would find that function for every type.
template <class T>
concept LocalMessage = requires(const T& message) { is_local_message(message); };

// Only the messages in `wire` leave the process, so no other needs serialisation.
template <LocalMessage T>
struct caf::allowed_unsafe_message_type<T> : std::true_type {};
