#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

// These functions read what GitHub sends, as far as Forgejo and Gitea send the same.
namespace troupe::forges::github {

using Labels = std::vector<std::string>;

tl::expected<Envelope, Rejection> open_signed(const Headers& headers, std::string body,
                                              const std::string& secret, Instant now);

bool is_form(const Headers& headers);

// A deleted account gives nobody.
std::optional<Person> read_person(const Field& user);

RepositoryRef read_repository(const Field& repository);
Instant read_time(const Field& time);
std::vector<std::string> read_assets(const Field& owner);  // Only Gitea and Forgejo list these.
Comment read_comment(const Field& comment);
PullHead read_head(const Field& pull);

// Reads what all payloads about an issue or a pull request have in common.
ForgeEvent read_event(EventType type, std::string_view name, const Field& payload);

ReadEvent read_comment_event(std::string_view name, const Field& payload);

// Reads an issue that was opened without a label, assigned or closed.
ReadEvent read_issue_event(const Field& payload);

// These two read the events `status` and `push`.
ReadEvent read_status_event(const Field& payload);
ReadEvent read_push_event(const Field& payload);

// Returns the event that says that a check of this commit has ended.
ForgeEvent ci_event(std::string_view name, const Field& payload, const Field& commit);

// `pushed` is the forge's word for a new commit.
ReadEvent read_pull_event(const Field& payload, std::string_view pushed);

// Gives a polled event GitHub's names for its event and its action.
ForgeEvent with_webhook_names(ForgeEvent polled);

ReadEvent unhandled_action(std::string_view name, const Field& payload);

// A change of labels is known by its time and by the labels that it left.
std::string label_identity(Instant time, Labels labels);
Instant time_in(const std::string& label_identity);

std::string closing_words(const Subject& issue);

}  // namespace troupe::forges::github
