#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <tl/expected.hpp>

#include "messages/names.hpp"

namespace troupe {

enum class Fault : std::uint8_t {
  invalid,          // The request is wrong.
  not_found,        // The request names something that does not exist.
  conflict,         // The request does not fit the present state.
  storage,          // The disk or the database failed. Trying again may work.
  unavailable,      // An actor or the node is not there. Trying again may work.
  too_large,        // A copy does not fit on the disk, and waiting will not help.
  internal,         // There is a bug, or stored data cannot be read.
  unauthenticated,  // The caller has no valid token or session.
  forbidden,        // The caller's role does not allow the request.
  // The faults below concern an exec.
  request_conflict,        // The id belongs to another request.
  stale_generation,        // A later attempt has begun.
  generation_conflict,     // The named attempt has not begun.
  not_running,             // The named attempt is the latest, and has no worker.
  unsupported_capability,  // The request asks for standard input or a terminal.
};

constexpr auto names(Fault /*tag*/) {
  using enum Fault;
  return name_table<Fault>({{invalid, "invalid-request"},
                            {not_found, "not-found"},
                            {conflict, "conflict"},
                            {storage, "storage-failed"},
                            {unavailable, "unavailable"},
                            {too_large, "too-large"},
                            {internal, "internal-error"},
                            {unauthenticated, "unauthenticated"},
                            {forbidden, "forbidden"},
                            {request_conflict, "request-conflict"},
                            {stale_generation, "stale-generation"},
                            {generation_conflict, "generation-conflict"},
                            {not_running, "not-running"},
                            {unsupported_capability, "unsupported-capability"}});
}

constexpr bool is_callers_fault(Fault fault) {
  return fault != Fault::storage && fault != Fault::unavailable && fault != Fault::internal;
}

struct Failure {
  Fault fault = Fault::internal;
  std::string message;
};

template <class T>
using Result = tl::expected<T, Failure>;

// Done is the answer to a request that has nothing to return.
struct Done {};

inline tl::unexpected<Failure> fail(Fault fault, std::string message) {
  return tl::unexpected<Failure>({fault, std::move(message)});
}

// Hands a failed result on as a result of another type.
template <class T, class E>
tl::unexpected<E> failure_of(const tl::expected<T, E>& result) {
  return tl::unexpected<E>(result.error());
}

}  // namespace troupe
