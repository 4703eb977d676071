#include "actors/actor.hpp"

namespace troupe {

using namespace std::chrono_literals;

// Retry soon after an actor failure, and slowly after a storage failure, which needs an operator.
Duration delay_after(const Failure& failure) {
  return failure.fault == Fault::unavailable ? Duration(20ms) : Duration(1s);
}

Failure unanswered(const caf::error& error) {
  return {Fault::unavailable, error == caf::sec::request_timeout
                                  ? "an actor of the node did not answer in time"
                                  : "an actor of the node is restarting"};
}

caf::error crash_reason(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    return caf::make_error(caf::sec::runtime_error, std::string(error.what()));
  } catch (...) {
    return caf::sec::runtime_error;
  }
}

std::string describe(const caf::error& exit_reason) {
  if (!exit_reason) {
    return "it ended";
  }
  if (was_killed(exit_reason)) {
    return "it was killed";
  }
  const auto& details = exit_reason.context();
  return details.match_elements<std::string>() ? details.get_as<std::string>(0)
                                               : caf::to_string(exit_reason);
}

caf::error kill_order() { return {1, caf::atom("troupe")}; }

bool was_killed(const caf::error& exit_reason) {
  return exit_reason == kill_order() || exit_reason == caf::exit_reason::kill;
}

}  // namespace troupe
