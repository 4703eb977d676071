#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

// A repository's locator is its project's number, which outlasts a renaming.
namespace troupe::forges::gitlab {

ReadEvent read_event(std::string_view event, std::string_view payload);

// These four read webhooks and the API's answers alike.
Person read_person(const Field& user);
PullHead read_head(const Field& merge_request, std::string commit);
PullFate fate_of(std::string_view state);
bool has_ended(std::string_view status);  // The status is a pipeline's or a job's.

// Returns the event as one of a submitted review.
ForgeEvent as_review(ForgeEvent event, Review review);

std::unique_ptr<Api> connect(const Forge& settings);
OAuthEndpoints oauth(const Forge& settings);

extern const Driver driver;

}  // namespace troupe::forges::gitlab
