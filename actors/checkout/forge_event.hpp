#pragma once

#include <string>
#include <vector>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/checkout/forge_files.hpp"

// A forge's text reaches a job only as files. These functions write the JSON among them.
namespace troupe {

// Returns the text of event.json for the root of a family on a hosted repository.
std::string hosted_event_text(const Assignment& job, const StartingPoint& start,
                              const ForgeFacts& forge);

// Returns what a person has said in the event, in the form of an entry of `requests`.
std::string request_text(const ForgeEvent& event);

// Returns the text of a list for `context`.
std::string list_text(const std::vector<Item>& open, const std::vector<Item>& closed);

}  // namespace troupe
