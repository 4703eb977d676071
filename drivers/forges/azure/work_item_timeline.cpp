#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/polling.hpp"
#include "drivers/forges/azure/process.hpp"
#include "drivers/forges/azure/work_items.hpp"

namespace troupe::forges::azure {
namespace {

// A WorkItemHistory makes entries of a work item's changes.
class WorkItemHistory {
 public:
  // A change's `revisedDate` is the time of the next one. A new link changes no field.
  void add(const Field& change) {
    const auto fields = change["fields"];
    const auto at = parse_time(fields["System.ChangedDate"]["newValue"].text_or_empty());
    if (!at) {
      return;
    }
    revision_ = {.id = change["rev"].id(), .at = *at, .actor = read_person(change["revisedBy"])};
    if (change["rev"].number() == 1) {
      note(Kind::opened);
    } else {
      note_edit(fields);
      note_tags(fields["System.Tags"]);
    }
    note_assignee(Kind::unassigned, fields["System.AssignedTo"]["oldValue"]);
    note_assignee(Kind::assigned, fields["System.AssignedTo"]["newValue"]);
    note_state(fields);
  }

  // Only the process knows which changes of the state have closed or reopened the work item.
  ForgeResult<std::vector<TimelineEntry>> entries(const Project& project) && {
    std::map<WorkItemState, bool> known;
    bool was_closed = false;
    for (const auto& [index, state] : states_) {
      const auto is_closed = known.contains(state) ? known[state] : is_closed_state(project, state);
      if (!is_closed) {
        return failure_of(is_closed);
      }
      known[state] = *is_closed;
      if (std::exchange(was_closed, *is_closed) != *is_closed) {
        entries_[index].kind = *is_closed ? Kind::closed : Kind::reopened;
      }
    }
    return std::move(entries_);
  }

 private:
  using Kind = TimelineEntry::Kind;

  void note(Kind kind, std::string_view what = "opened", const std::string& name = "") {
    entries_.push_back({kind, fmt::format("{} {} {}", revision_.id, what, name), revision_.at,
                        revision_.actor, name});
  }

  void note_edit(const Field& fields) {
    if (fields["System.Title"] || fields["System.Description"] ||
        fields["Microsoft.VSTS.TCM.ReproSteps"] ||
        fields["Microsoft.VSTS.Common.AcceptanceCriteria"]) {
      note(Kind::edited, "text");
    }
  }

  void note_tags(const Field& tags) {
    const auto before = read_tags(tags["oldValue"]);
    const auto after = read_tags(tags["newValue"]);
    const auto compare = [&](const auto& with, const auto& without, Kind kind) {
      for (const auto& tag : with) {
        if (!has_tag(without, tag)) {
          note(kind, "tag", tag);
        }
      }
    };
    compare(before, after, Kind::unlabelled);
    compare(after, before, Kind::labelled);
  }

  void note_assignee(Kind kind, const Field& value) {
    for (const auto& login : read_assignees(value)) {
      note(kind, kind == Kind::assigned ? "to" : "from", login);
    }
  }

  void note_state(const Field& fields) {
    const auto type = fields["System.WorkItemType"]["newValue"];
    const auto name = fields["System.State"]["newValue"];
    if (type || name) {
      state_ = {type ? type.text() : state_.type, name ? name.text() : state_.name};
      states_[entries_.size()] = state_;
      note(Kind::other, "state");
    }
  }

  TimelineEntry revision_;
  WorkItemState state_;
  std::vector<TimelineEntry> entries_;
  std::map<std::size_t, WorkItemState> states_;  // The key is an index into the entries.
};

}  // namespace

// Each comment and each change of a tag is a revision too.
ForgeResult<std::vector<Update>> updated_work_items(const Project& project, Instant since) {
  const auto query = fmt::format(
      "SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project "
      "AND [System.ChangedDate] >= '{}' ORDER BY [System.ChangedDate] DESC",
      format_instant(since));
  const auto ids = query_ids(project, query, max_updates);
  std::vector<Update> updates;
  if (!ids || ids->empty()) {
    return ids.map([&](const auto& /*ids*/) { return updates; });
  }
  return id_of(project).and_then([&](const std::string& id) {
    const auto collect = [&](const Field& found) {
      const auto fields = found["fields"];
      const RepositoryRef owner{fields["System.TeamProject"].text(),
                                organisation_in(project.root) + "/" + id};
      updates.push_back({work_item_in(owner, found["id"].number()),
                         parse_time(fields["System.ChangedDate"].text()).value_or(Instant()),
                         found["rev"].id()});
    };
    return each_work_item(project, *ids, "&fields=System.TeamProject,System.ChangedDate", collect)
        .map([&](Done) { return std::move(updates); });
  });
}

ForgeResult<Timeline> work_item_timeline(const Project& project, const Subject& subject) {
  Timeline timeline;
  WorkItemHistory history;
  return get_work_item(project, subject)
      .and_then([&](Item item) {
        timeline.item = std::move(item);
        return each_change(project.main, project.path_of(subject),
                           [&](const Field& change) { history.add(change); });
      })
      .and_then([&](Done) { return std::move(history).entries(project); })
      .and_then([&](std::vector<TimelineEntry> entries) {
        timeline.entries = std::move(entries);
        return work_item_comments(project, subject);
      })
      .map([&](const std::vector<Comment>& comments) {
        std::ranges::transform(comments, std::back_inserter(timeline.entries), entry_for);
        return std::move(timeline);
      });
}

}  // namespace troupe::forges::azure
