#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "config/config.hpp"
#include "messages/deliveries.hpp"

// Some events are no request for work: those that Troupe has caused, and the order to stop. The
// token may be a person's, so the sender never tells which events are Troupe's.
namespace troupe {

// The mark counts only where Troupe puts it. A reply that quotes it is a person's.
bool is_marked(std::string_view text);

// Makes Troupe's own changes of labels part of the event's `labels_before`, and returns them.
std::vector<OwnLabel> discount_own_labels(ForgeEvent& event, const std::vector<OwnLabel>& own);

// Says how Troupe has caused the event, if it has.
std::optional<Ignored> why_own(const ForgeEvent& event, const SubjectHistory& known,
                               bool has_own_labels);

// Tells whether the whole comment is "@troupe stop", or a rule's phrase and "stop".
bool is_stop_request(const ForgeEvent& event, const ForgeName& forge, const Config& config);

}  // namespace troupe
