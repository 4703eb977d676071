#include "drivers/forges/forgejo/items.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "drivers/forges/forgejo/reviews.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::forgejo {

using github::path_of;

// The list of issues cannot be sorted, and has the newest first.
ForgeResult<std::vector<Item>> list_items(const Rest& rest, const RepositoryRef& repository,
                                          const ItemQuery& query) {
  const auto path = fmt::format(
      "{}/{}&limit=50&state={}", path_of(repository),
      query.kind == SubjectKind::issue ? "issues?type=issues" : "pulls?sort=recentupdate",
      query.is_open ? "open" : "closed");
  return rest.first_of<Item>(path, query.limit, [&](const Field& item) {
    return github::read_item({repository, query.kind}, item);
  });
}

// Labels are added by their names, but removed by their ids.
ForgeResult<Done> edit_labels(const Rest& rest, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove) {
  const auto path = path_of(subject) + "/labels";
  auto outcome = add.empty() ? Done{} : rest.tell({"POST", path, to_text(Json{{"labels", add}})});
  if (!outcome || remove.empty()) {
    return outcome;
  }
  const auto labels = rest.list(
      path, [](const Field& label) { return std::pair(label["id"].id(), label["name"].text()); });
  if (!labels) {
    return failure_of(labels);
  }
  for (const auto& [id, name] : *labels) {
    if (outcome && std::ranges::count(remove, name) > 0) {
      outcome = rest.tell({"DELETE", fmt::format("{}/{}", path, url_encoded(id))});
    }
  }
  return outcome;
}

// The forge leaves out remarks on lines after it has cut a page, so one in the middle can be empty.
// It gives the whole list as page 0. A version that takes that for page 1 has more on page 2.
ForgeResult<void> each_timeline_entry(const Rest& rest, const Subject& subject,
                                      const std::function<void(const Field&)>& visit) {
  std::set<std::string> seen;
  const auto visit_new = [&](const Field& page) {
    const auto known = seen.size();
    for (const auto& entry : page.items()) {
      if (seen.insert(entry["id"].id()).second) {
        visit(entry);
      }
    }
    return seen.size() > known;
  };
  return paged_by_number(rest).each_page(path_of(subject) + "/timeline?limit=50&page=0", visit_new);
}

ForgeResult<ForgeEvent> with_new_assignees(const Rest& rest, ForgeEvent event) {
  const auto sent = parse_time(event.identity).value_or(Instant::max());
  std::map<Instant, std::vector<std::string>> added;
  const auto look = [&](const Field& entry) {
    if (entry["type"].text() == "assignees" && !entry["removed_assignee"].flag()) {
      added[github::read_time(entry["created_at"])].push_back(
          entry["assignee"]["login"].text_or_empty());
    }
  };
  return each_timeline_entry(rest, event.subject, look).map([&] {
    if (const auto later = added.upper_bound(sent); later != added.begin()) {
      event.assignees = std::prev(later)->second;
    }
    return std::move(event);
  });
}

// The timeline has an entry for each push, and for the opening. It is written a moment after the
// push, so the forge is asked again until one names the commit.
ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull) {
  std::optional<Person> pusher = pull.author;
  bool is_known = true;
  const auto look = [&](const Field& entry) {
    if (entry["type"].text() == "pull_push") {
      pusher = github::read_person(entry["user"]);
      is_known = entry["body"].text_or_empty().find(pull.head.value().commit) != std::string::npos;
    }
  };
  return each_timeline_entry(rest, pull.subject, look)
      .and_then([&]() -> ForgeResult<std::optional<Person>> {
        if (!is_known) {
          return too_early("the forge has not yet listed the push");
        }
        return pusher;
      });
}

std::optional<std::string> attachment_id(const std::string& address) {
  constexpr std::size_t uuid_length = 36;
  const auto parts = reading::split(address, '/');
  const bool fits = parts.size() >= 2 && parts[parts.size() - 2] == "attachments" &&
                    parts.back().size() == uuid_length && reading::is_word(parts.back(), "-");
  return fits ? std::optional(std::string(parts.back())) : std::nullopt;
}

}  // namespace troupe::forges::forgejo
