#pragma once

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

// A repository's full name is PROJECT/REPOSITORY, and its locator ORGANISATION/PROJECT_ID.
namespace troupe::forges::azure {

// Leaves in `identity` what `complete` goes by: a work item's revision, and the time at which a
// pull request was updated.
ReadEvent read_event(std::string_view event, std::string_view payload);

// These read webhooks and the API's answers alike.
std::optional<Person> read_person(const Field& identity);
PullHead read_head(const Field& pull);
std::vector<std::string> read_pull_labels(const Field& labels);
bool is_by_a_person(const Field& pull_comment);  // A deleted comment does not count.
Comment read_pull_comment(const Field& comment, const std::string& thread);

std::unique_ptr<Api> connect(const Forge& settings);

extern const Driver driver;

}  // namespace troupe::forges::azure
