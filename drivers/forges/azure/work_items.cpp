#include "drivers/forges/azure/work_items.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/process.hpp"
#include "drivers/forges/azure/text.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::size_t work_items_per_call = 200;

// The fate is left open, since only the process knows it.
Item read_work_item(const Project& project, const RepositoryRef& repository, const Field& found) {
  const auto fields = found["fields"];
  const auto number = found["id"].number();
  Item item{.subject = work_item_in(repository, number),
            .title = fields["System.Title"].text(),
            .body = read_description(fields),
            .url = fmt::format("{}/{}/_workitems/edit/{}", project.root, url_encoded(project.name),
                               number),
            .author = read_person(fields["System.CreatedBy"]).value_or(Person{}),
            .labels = read_tags(fields["System.Tags"]),
            .created_at = fields["System.CreatedDate"].text_or_empty(),
            .updated_at = fields["System.ChangedDate"].text_or_empty()};
  for (const auto& relation : found["relations"].items()) {
    if (relation["rel"].text() == "AttachedFile") {
      item.attachments.push_back(relation["url"].text());
    }
  }
  return item;
}

// WIQL knows no categories of states, so it names them. The hidden types are test plans and the
// like.
std::string query_for(const std::set<WorkItemState>& states) {
  std::set<std::string> names;
  for (const auto& state : states) {
    names.insert("'" + boost::replace_all_copy(state.name, "'", "''") + "'");
  }
  return fmt::format(
      "SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project "
      "AND [System.WorkItemType] NOT IN GROUP 'Microsoft.HiddenCategory' "
      "AND [System.State] IN ({}) ORDER BY [System.ChangedDate] DESC",
      fmt::join(names, ", "));
}

Json operation(const char* verb, const char* path, Json value) {
  return {{"op", verb}, {"path", path}, {"value", std::move(value)}};
}

std::string texts_of_work_item(const std::string& title, const std::string& body) {
  constexpr std::size_t max_title_bytes = 255;
  return to_text(
      Json::array({operation("add", "/fields/System.Title", cut_to(title, max_title_bytes)),
                   operation("add", "/fields/System.Description", to_azure(body)),
                   operation("add", "/multilineFieldsFormat/System.Description", "Markdown")}));
}

ForgeResult<Done> patch_work_item(const Project& project, const Subject& subject,
                                  std::string operations) {
  return project.main.patch({"PATCH", project.path_of(subject, ""), std::move(operations)},
                            [](const Field& /*item*/) { return Done{}; });
}

}  // namespace

ForgeResult<std::vector<std::int64_t>> query_ids(const Project& project, const std::string& query,
                                                 std::size_t limit) {
  const auto path = fmt::format("{}/_apis/wit/wiql?api-version=7.1&timePrecision=true&$top={}",
                                project.path(), limit);
  return project.main.ask({"POST", path, to_text(Json{{"query", query}})}, [](const Field& answer) {
    std::vector<std::int64_t> ids;
    for (const auto& reference : answer["workItems"].list()) {
      ids.push_back(reference["id"].number());
    }
    return ids;
  });
}

// A work item that was deleted in between is null.
ForgeResult<Done> each_work_item(const Project& project, std::span<const std::int64_t> ids,
                                 std::string_view query,
                                 const std::function<void(const Field&)>& visit) {
  const auto visit_page = [&](const Field& answer) {
    for (const auto& found : answer["value"].list()) {
      if (found) {
        visit(found);
      }
    }
    return Done{};
  };
  ForgeResult<Done> outcome = Done{};
  for (std::size_t at = 0; outcome && at < ids.size(); at += work_items_per_call) {
    const auto some = ids.subspan(at, std::min(work_items_per_call, ids.size() - at));
    outcome = project.main.get(
        fmt::format("{}/_apis/wit/workitems?api-version=7.1&errorPolicy=omit&ids={}{}",
                    project.path(), fmt::join(some, ","), query),
        visit_page);
  }
  return outcome;
}

ForgeResult<Done> each_change(const Service& service, const std::string& item_path,
                              const std::function<void(const Field&)>& visit) {
  const auto visit_page = [&](const Field& answer) {
    const auto changes = answer["value"].list();
    std::ranges::for_each(changes, visit);
    return changes.size() == work_items_per_call;
  };
  for (std::size_t page = 0; page < max_pages; ++page) {
    const auto more =
        service.get(fmt::format("{}/updates?api-version=7.1&$top={}&$skip={}", item_path,
                                work_items_per_call, page * work_items_per_call),
                    visit_page);
    if (!more || !*more) {
      return more.map([](bool /*more*/) { return Done{}; });
    }
  }
  return forge_error(ForgeError::Kind::refused, item_path + " has too long a history");
}

Subject work_item_in(const RepositoryRef& repository, std::int64_t number) {
  const auto& name = repository.full_name;
  return {{name.substr(0, name.find('/')), repository.locator}, SubjectKind::issue, number, true};
}

// Numbers are counted across the organisation, and any text can name one.
ForgeResult<Item> get_work_item(const Project& project, const Subject& subject) {
  WorkItemState state;
  std::string owner;
  auto item = project.main.get(project.path_of(subject, "") + "&$expand=relations",
                               [&](const Field& found) {
                                 state = read_state(found["fields"]);
                                 owner = found["fields"]["System.TeamProject"].text();
                                 return read_work_item(project, subject.repository, found);
                               });
  if (!item) {
    return item;
  }
  if (reading::lower_case(owner) != reading::lower_case(project.name)) {
    return forge_error(ForgeError::Kind::absent,
                       fmt::format("{} has no work item {}", project.name, subject.number));
  }
  return is_closed_state(project, state).map([&](bool is_closed) {
    item->fate = is_closed ? PullFate::closed : PullFate::open;
    return std::move(*item);
  });
}

ForgeResult<std::vector<Item>> list_work_items(const Project& project,
                                               const RepositoryRef& repository,
                                               const ItemQuery& query) {
  const auto fate = query.is_open ? PullFate::open : PullFate::closed;
  const auto states = states_with(fate, project);
  const auto ids = states.and_then([&](const std::set<WorkItemState>& wanted) {
    return wanted.empty() ? std::vector<std::int64_t>()
                          : query_ids(project, query_for(wanted), query.limit);
  });
  if (!ids) {
    return failure_of(ids);
  }
  std::vector<Item> items;
  // A state's name may be open for only some types.
  const auto collect = [&](const Field& found) {
    if (states->contains(read_state(found["fields"]))) {
      items.push_back(read_work_item(project, repository, found));
      items.back().fate = fate;
    }
  };
  return each_work_item(project, *ids, "", collect).map([&](Done) {
    return latest_of(std::move(items), query.limit);
  });
}

ForgeResult<Item> create_work_item(const Project& project, const RepositoryRef& repository,
                                   const std::string& title, const std::string& body) {
  return backlog_type(project).and_then([&](const std::string& type) {
    const auto path = fmt::format("{}/_apis/wit/workitems/${}?api-version=7.1", project.path(),
                                  url_encoded(type));
    return project.main.patch(
        {"POST", path, texts_of_work_item(title, body)},
        [&](const Field& made) { return read_work_item(project, repository, made); });
  });
}

ForgeResult<Done> edit_work_item(const Project& project, const Subject& subject,
                                 const std::string& title, const std::string& body) {
  return patch_work_item(project, subject, texts_of_work_item(title, body));
}

// The tags are one field, which only `replace` can shorten. The test of the revision keeps a tag
// that a person has set in between.
ForgeResult<Done> change_tags(const Project& project, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove) {
  const auto plan = [&](const Field& found) {
    const auto before = read_tags(found["fields"]["System.Tags"]);
    auto tags = before;
    for (const auto& tag : add) {
      if (!has_tag(tags, tag)) {
        tags.push_back(tag);
      }
    }
    std::erase_if(tags, [&](const std::string& tag) { return has_tag(remove, tag); });
    if (tags == before) {
      return std::string();
    }
    return to_text(Json::array({operation("test", "/rev", found["rev"].number()),
                                operation(before.empty() ? "add" : "replace", "/fields/System.Tags",
                                          fmt::to_string(fmt::join(tags, "; ")))}));
  };
  return project.main.get(project.path_of(subject, ""), plan)
      .and_then([&](const std::string& operations) {
        return operations.empty() ? Done{} : patch_work_item(project, subject, operations);
      });
}

}  // namespace troupe::forges::azure
