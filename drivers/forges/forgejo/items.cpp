#include "drivers/forges/forgejo/items.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/forgejo/reviews.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::forgejo {
namespace {

using github::path_of;

constexpr std::string_view runs_path = "/actions/runs/";

// Returns the part of a job's address that is the same under all of the forge's names.
std::string job_place(const std::string& url) {
  const auto start = url.rfind(runs_path);
  return start == std::string::npos ? "" : url.substr(start);
}

}  // namespace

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

// The timeline has an entry for each push, and for the opening. It is written a moment after the
// push, so the forge is asked again until one names the commit.
ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull) {
  std::optional<Person> pusher = pull.author;
  bool is_known = true;
  const auto look = [&](const Field& page) {
    const auto entries = page.items();
    for (const auto& entry : entries) {
      if (entry["type"].text() == "pull_push") {
        pusher = github::read_person(entry["user"]);
        is_known =
            entry["body"].text_or_empty().find(pull.head.value().commit) != std::string::npos;
      }
    }
    return !entries.empty();
  };
  return paged_by_number(rest)
      .each_page(path_of(pull.subject) + "/timeline?limit=50&page=1", look)
      .and_then([&]() -> ForgeResult<std::optional<Person>> {
        if (!is_known) {
          return too_early("the forge has not yet listed the push");
        }
        return pusher;
      });
}

// The forge's own CI sets a status for each job, whose address leads to that job.
ForgeResult<std::vector<CiCheck>> list_statuses(const Rest& rest, const RepositoryRef& repository,
                                                const std::string& commit) {
  std::vector<CiCheck> checks;
  const auto collect = [&](const Field& page) {
    const auto known = checks.size();
    for (const auto& status : page["statuses"].items()) {
      auto check = github::read_status(status, "status");
      check.log_id = job_place(check.url).empty() ? "" : commit;
      // A job that was cancelled gets the state `failure`.
      if (!check.log_id.empty() && check.description == "Has been cancelled") {
        check.state = CiState::passed;
      }
      if (std::ranges::count(checks, check.name, &CiCheck::name) == 0) {
        checks.push_back(std::move(check));
      }
    }
    return checks.size() > known;
  };
  const auto path =
      fmt::format("{}/commits/{}/status?limit=50&page=1", path_of(repository), url_encoded(commit));
  return paged_by_number(rest).each_page(path, collect).map([&] { return std::move(checks); });
}

// An address counts runs and jobs in another way than the API does.
ForgeResult<std::string> read_job_log(const Rest& rest, const RepositoryRef& repository,
                                      const CiCheck& check) {
  const auto actions = path_of(repository) + "/actions";
  const auto place = job_place(check.url);
  const auto id_in = [&](const char* list, const auto& is_wanted) {
    return [list, is_wanted](const Field& page) {
      const auto entries = page[list].items();
      const auto found = std::ranges::find_if(entries, [&](const Field& entry) {
        return is_wanted(job_place(entry["html_url"].text_or_empty()));
      });
      return found == entries.end() ? std::string() : (*found)["id"].id();
    };
  };
  const auto or_absent = [](const std::string& id) -> ForgeResult<std::string> {
    return id.empty() ? forge_error(ForgeError::Kind::absent, "the forge does not list that job")
                      : ForgeResult<std::string>(url_encoded(id));
  };
  return rest
      .get(fmt::format("{}/runs?limit=50&head_sha={}", actions, url_encoded(check.log_id)),
           id_in("workflow_runs",
                 [&](const std::string& run) { return place.starts_with(run + "/jobs/"); }))
      .and_then(or_absent)
      .and_then([&](const std::string& run) {
        return rest.get(fmt::format("{}/runs/{}/jobs?limit=50", actions, run),
                        id_in("jobs", [&](const std::string& job) { return job == place; }));
      })
      .and_then(or_absent)
      .and_then([&](const std::string& job) {
        return rest.download(fmt::format("{}/jobs/{}/logs", actions, job), Credentials::token);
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
