#include "config/blocks/repositories.hpp"

#include <set>

#include "config/blocks/forges.hpp"
#include "config/document/scalars.hpp"

namespace troupe::reading {
namespace {

constexpr std::size_t max_repositories = 1000;
constexpr std::size_t max_repository_name_bytes = 255;

std::optional<std::string> objection_to_repository(const std::string& name) {
  const auto path = '/' + name + '/';
  if (name.size() > max_repository_name_bytes) {
    return "a name has at most 255 bytes";
  }
  if (name.find('/') == std::string::npos || name.find_first_of(":@\\") != std::string::npos ||
      name.ends_with(".git") || path.find("//") != std::string::npos ||
      path.find("/./") != std::string::npos || path.find("/../") != std::string::npos) {
    return "write OWNER/NAME, as in acme/api, and no address";
  }
  if (name.find(',') != std::string::npos || path.find("/ ") != std::string::npos ||
      path.find(" /") != std::string::npos) {
    return "write one OWNER/NAME with no space around its parts, or a list of them";
  }
  if (glob_owner(name).empty()) {
    return "a glob's owner must be written out, as in acme/web-*";
  }
  return std::nullopt;
}

void forbid_hosted_keys(Fields& run, const Config& config) {
  const auto kind = run["kind"];
  if (config.forges.contains({kind.node().text})) {
    kind.reject("is a forge, so the run needs a `repository` there; add that, or remove kind");
  } else {
    as_one_of(kind, {"local"});
  }
  for (const auto* key : {"actions", "branch", "context", "publish", "whileOpen"}) {
    run.forbid(key, "applies only to a run on a forge; add `repository`, or remove it");
  }
}

}  // namespace

std::vector<std::string> read_repository_names(const Value& value) {
  const bool is_list = value.is(Node::Kind::list);
  if (is_list && (value.is_empty() || value.node().children.size() > max_repositories)) {
    value.reject("must list 1 to 1,000 repositories; a glob can stand for more");
    return {};
  }
  std::vector<std::string> patterns;
  std::set<std::string> seen;
  for (const auto& item : is_list ? value.items() : std::vector{value}) {
    const auto name = as_name(item.required("write OWNER/NAME"));
    if (const auto objection = name ? objection_to_repository(*name) : std::nullopt) {
      item.reject("cannot be " + quote(*name) + "; " + *objection);
    } else if (name && seen.insert(folded_name(*name)).second) {
      patterns.push_back(*name);
    }
  }
  return patterns;
}

ActionLimits read_action_limits(Fields& run, Publish publish) {
  constexpr int most_issues = 20;
  ActionLimits limits;
  read_fields(run["actions"], [&](Fields& fields) {
    limits.labels = as_names(fields["labels"]);
    assign(limits.issues, as_int(fields["issues"], 0, most_issues));
  });
  if (publish == Publish::none && limits != ActionLimits{}) {
    run["actions"].reject("cannot be set beside `publish: none`, which allows no action");
  }
  return limits;
}

std::vector<SubjectKind> read_context(const Value& list) {
  const Names valid{"issues", "pullRequests"};
  std::set<SubjectKind> kinds;
  for (const auto& item : list.items()) {
    kinds.insert(as_one_of(item.required(offer(valid)), valid) == "issues"
                     ? SubjectKind::issue
                     : SubjectKind::pull_request);
  }
  return {kinds.begin(), kinds.end()};
}

std::optional<RepositoryChoice> read_repository_choice(Fields& run, const Config& config,
                                                       RunSpec& spec) {
  const auto repository = run["repository"];
  if (!repository) {
    forbid_hosted_keys(run, config);
    return std::nullopt;
  }
  spec.folder.reset();
  run.forbid("folder", "cannot be set beside repository, which gets its own checkout; remove it");
  RepositoryChoice choice{
      .each = {.branch = as_name(run["branch"]), .publish = config.forge_defaults.options.publish},
      .patterns = read_repository_names(repository)};
  assign(choice.each.forge, read_forge_kind(run, config, config.forge_defaults.forge));
  assign(choice.each.while_open, as_enum<WhileOpen>(run["whileOpen"]));
  assign(choice.each.publish, as_enum<Publish>(run["publish"]));
  choice.each.actions = read_action_limits(run, choice.each.publish);
  choice.each.context = read_context(run["context"]);
  if (choice.each.publish == Publish::comment && choice.each.actions.issues == 0) {
    run["publish"].reject(
        std::string(run["publish"] ? "" : "is missing, and that of `defaults` ") +
        "asks for a comment, which needs an issue; set it to changes or none here, or allow "
        "`actions: {issues: 1}`");
  }
  return choice;
}

}  // namespace troupe::reading
