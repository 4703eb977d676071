#pragma once

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

// A repository's locator is its project's number, which outlasts a renaming.
namespace troupe::forges::gitlab {

ReadEvent read_event(std::string_view event, std::string_view payload);

// These two read webhooks and the API's answers alike.
Person read_person(const Field& user);
PullHead read_head(const Field& merge_request, const Field& commit);

std::unique_ptr<Api> connect(const Forge& settings);

extern const Driver driver;

}  // namespace troupe::forges::gitlab
