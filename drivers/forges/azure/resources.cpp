// Webhooks and the API's answers have these resources in the same form.

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/text.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::string_view heads = "refs/heads/";

std::string branch_of(const std::string& ref) {
  return ref.starts_with(heads) ? ref.substr(heads.size()) : ref;
}

}  // namespace

std::optional<Person> read_person(const Field& identity) {
  if (!identity["id"]) {
    return std::nullopt;
  }
  // Service identities, such as a pipeline's, and service principals are bots.
  const auto descriptor = identity["descriptor"].text_or_empty();
  const bool is_bot = descriptor.starts_with("svc.") || descriptor.starts_with("s2s.") ||
                      descriptor.starts_with("aadsp.");
  const auto login = identity["uniqueName"] ? identity["uniqueName"] : identity["displayName"];
  return Person{identity["id"].id(), login.text_or_empty(), is_bot};
}

// Webhooks may give a person as `Name <account>`, with no id. `complete` then asks for it.
std::optional<Person> read_field_person(const Field& field) {
  if (!field.is_text()) {
    return read_person(field);
  }
  auto name = field.text();
  if (const auto start = name.rfind('<'); start != std::string::npos && name.ends_with('>')) {
    name = name.substr(start + 1, name.size() - start - 2);
  }
  return Person{.login = name};
}

std::vector<std::string> read_assignees(const Field& field) {
  const auto person = read_field_person(field);
  return person && !person->login.empty() ? std::vector{person->login} : std::vector<std::string>();
}

std::vector<std::string> read_tags(const Field& field) {
  std::vector<std::string> tags;
  const auto text = field.text_or_empty();
  for (const auto part : reading::split(text, ';')) {
    if (const auto start = part.find_first_not_of(' '); start != std::string_view::npos) {
      tags.emplace_back(part.substr(start, part.find_last_not_of(' ') + 1 - start));
    }
  }
  return tags;
}

// Troupe writes Markdown, which comes back with HTML's escapes. A person's HTML is left as it is,
// since it has the links. A bug has steps to reproduce where other work items have a description.
std::string read_description(const Field& fields) {
  auto text = fields["System.Description"].text_or_empty();
  if (auto own = from_azure(html_to_markdown(text)); own.starts_with(mark_start)) {
    text = std::move(own);
  }
  for (const auto& [heading, name] :
       {std::pair("Repro steps", "Microsoft.VSTS.TCM.ReproSteps"),
        std::pair("Acceptance criteria", "Microsoft.VSTS.Common.AcceptanceCriteria")}) {
    if (const auto part = fields[name].text_or_empty(); !part.empty()) {
      text += fmt::format("{}## {}\n\n{}", text.empty() ? "" : "\n\n", heading, part);
    }
  }
  return text;
}

// A pull request's build checks out a merge commit, and names the branch's own commit beside it.
std::string read_built_commit(const Field& build) {
  auto commit = build["sourceVersion"].text_or_empty();
  if (build["sourceBranch"].text_or_empty().starts_with("refs/pull/")) {
    const auto parameters = Field::parse(build["parameters"].text_or_empty());
    const auto source = parameters["system.pullRequest.sourceCommitId"];
    commit = (source ? source : build["triggerInfo"]["pr.sourceSha"]).text_or_empty();
  }
  return reading::is_word(commit, "") ? commit : "";
}

PullFate read_fate(const Field& pull) {
  const auto status = pull["status"].text();
  if (status == "completed") {
    return PullFate::merged;
  }
  return status == "abandoned" ? PullFate::closed : PullFate::open;
}

PullHead read_head(const Field& pull) {
  const auto fork = pull["forkSource"];
  const auto source = pull["sourceRefName"].text();
  const bool is_branch = source.starts_with(heads);
  return {
      .branch = branch_of(fork["name"] ? fork["name"].text() : source),
      .commit = pull["lastMergeSourceCommit"]["commitId"].text_or_empty(),
      .fetch_ref = fork && is_branch
                       ? fmt::format("refs/pull/{}/merge", pull["pullRequestId"].number())
                       : source,
      .from_fork = fork || !is_branch,
      .base_branch = branch_of(pull["targetRefName"].text()),
  };
}

std::vector<std::string> read_pull_labels(const Field& labels) {
  std::vector<std::string> names;
  for (const auto& label : labels.items()) {
    if (!label["active"] || label["active"].flag()) {
      names.push_back(label["name"].text());
    }
  }
  return names;
}

bool is_by_a_person(const Field& pull_comment) {
  return !pull_comment["isDeleted"].flag() &&
         pull_comment["commentType"].text_or_empty() != "system";
}

// Each thread counts its comments from 1.
Comment read_pull_comment(const Field& comment, const std::string& thread) {
  return {thread + "." + comment["id"].id(), read_person(comment["author"]).value_or(Person{}),
          from_azure(comment["content"].text_or_empty()), comment["publishedDate"].text_or_empty()};
}

bool has_tag(const std::vector<std::string>& tags, const std::string& name) {
  return std::ranges::count(tags, reading::lower_case(name), reading::lower_case) > 0;
}

std::vector<Item> latest_of(std::vector<Item> items, std::size_t limit) {
  std::ranges::stable_sort(items, std::greater<>(),
                           [](const Item& item) { return parse_time(item.updated_at); });
  items.resize(std::min(items.size(), limit));
  return items;
}

}  // namespace troupe::forges::azure
