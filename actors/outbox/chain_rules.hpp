#pragma once

#include <string>
#include <string_view>

#include <tl/expected.hpp>

#include "config/config.hpp"
#include "messages/outbox.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Decides which of a completed run's requests and events are accepted, and why the rest are
// refused.
NoteOutbox judge_outbox(const Outbox& outbox, const ParentRun& parent, const Config& config);

// Parses one event from its JSON. The error is a sentence for the job's author.
tl::expected<Declaration, std::string> parse_declaration(std::string_view text);

}  // namespace troupe
