#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/forges/rest.hpp"

// GitLab records many deeds only as notes of its own, in English whatever the user's language. The
// texts here must come from notes that have the flag `system`, since anyone can write those words.
namespace troupe::forges::gitlab {

// Returns the deeds that the text tells of. `note` has the id, the time and the author.
std::vector<TimelineEntry> deeds_in_note(std::string_view text, TimelineEntry note);

// A note of a push ends with a link that compares a version of the diff with the head before it.
struct PushLink {
  std::string version;
  std::string old_head;
};

std::optional<PushLink> push_link_in(std::string_view text);

// Tells whether the issue was made confidential or visible, if the text says either.
std::optional<bool> confidentiality_in(std::string_view text);

// An approval or a request for changes may leave the merge request's time as it was, and its
// webhook has no other. This gives the event the time of its note, which is what a poll finds.
ForgeResult<ForgeEvent> with_time_of_verdict(const Rest& rest, ForgeEvent event);

}  // namespace troupe::forges::gitlab
