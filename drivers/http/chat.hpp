#pragma once

#include <functional>
#include <string>

#include "messages/monitoring.hpp"
#include "messages/run_spec.hpp"

namespace troupe::http {

// Posts a text to a Slack-compatible webhook. No failure repeats the URL.
using PostToChat =
    std::function<void(SecretRef url, std::string text, std::function<void(Result<ChatResponse>)>)>;

// The poster has a thread of its own, which ends with the last copy of the function.
PostToChat make_chat_poster();

}  // namespace troupe::http
