#include "messages/outcome.hpp"

namespace troupe {

int agent_exit_code(Reason reason) {
  switch (reason) {
    case Reason::stop:
    case Reason::length:
    case Reason::command_completed: return 0;
    case Reason::provider_error:
    case Reason::no_terminal_message:
    case Reason::command_error: return 1;
    default: return 2;
  }
}

}  // namespace troupe
