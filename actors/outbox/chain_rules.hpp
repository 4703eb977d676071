#pragma once

#include <string>
#include <string_view>

#include <tl/expected.hpp>

#include "config/config.hpp"
#include "messages/outbox.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// What comes of a completed run's outbox: its children, its events, and why not the rest.
NoteOutbox judge_outbox(const Outbox& outbox, const ParentRun& parent, const Config& config);

// One event, as JSON. The error is a sentence.
tl::expected<Declaration, std::string> parse_declaration(std::string_view text);

}  // namespace troupe
