#pragma once

#include <span>
#include <string>

#include "drivers/state/attempt_folder.hpp"
#include "messages/continuation.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Returns the words in which an agent is given the message. They never begin with a slash command.
std::string message_text(const AttemptFolder& attempt, const Message& message);

// Adds the messages that the inbox lacks. An attempt that has no inbox yet gets them at its launch.
Result<Done> fill_inbox(const AttemptFolder& attempt, std::span<const Message> messages);

// Returns a message as its author wrote it, or an empty text if the inbox lacks it.
std::string read_message(const AttemptFolder& attempt, int number);

// Returns the number of the last message that the attempt had, in its prompt or while it worked.
int last_message_of(const AttemptFolder& attempt);

std::string encode_briefing(const Briefing& briefing);

// Returns an empty briefing if the attempt has none.
Briefing read_briefing(const AttemptFolder& attempt);

}  // namespace troupe
