#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

// A repository's full name is PROJECT/REPOSITORY, and its locator ORGANISATION/PROJECT_ID.
namespace troupe::forges::azure {

// Leaves in `identity` what `complete` goes by: a work item's revision, or the time at which a pull
// request was updated, a space, and the start of the webhook's message.
ReadEvent read_event(std::string_view event, std::string_view payload);
ForgeEvent as_delivered(ForgeEvent polled);

// Azure does not say how soon its queries and lists show a deed. Troupe allows this long.
constexpr Duration listing_lag = std::chrono::seconds(10);

// These read webhooks and the API's answers alike.
std::optional<Person> read_person(const Field& identity);
std::optional<Person> read_field_person(const Field& field);
std::vector<std::string> read_assignees(const Field& field);
std::vector<std::string> read_tags(const Field& field);
std::string read_description(const Field& fields);
std::string read_built_commit(const Field& build);  // The result is empty if the build hides it.
PullFate read_fate(const Field& pull);
PullHead read_head(const Field& pull);
std::vector<std::string> read_pull_labels(const Field& labels);
bool is_by_a_person(const Field& pull_comment);  // A deleted comment does not count.
Comment read_pull_comment(const Field& comment, const std::string& thread);

// Azure ignores the case of a tag, on pull requests and work items alike.
bool has_tag(const std::vector<std::string>& tags, const std::string& name);

// Returns at most that many of the items, with the latest updates first.
std::vector<Item> latest_of(std::vector<Item> items, std::size_t limit);

std::unique_ptr<Api> connect(const Forge& settings);

extern const Driver driver;

}  // namespace troupe::forges::azure
