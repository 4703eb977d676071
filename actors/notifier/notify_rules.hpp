#pragma once

#include <string>

#include "messages/monitoring.hpp"

namespace troupe {

// In Slack's markup. Nothing that a job wrote can become a mention or a link.
std::string chat_text(const Notification& notification, const std::string& node);

// Whether a try was the last, and when the next is due if not.
NoteNotification judge_post(const Notification& tried, const Result<ChatResponse>& answer,
                            Instant now);

}  // namespace troupe
