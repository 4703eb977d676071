#include "drivers/repositories/history.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>

#include "drivers/repositories/commit_message.hpp"

namespace troupe::repositories {
namespace {

using layers::split;

constexpr std::size_t max_commits = 100;
constexpr std::size_t max_message = 64UL << 10;

}  // namespace

History::Published History::publish(const std::string& tip) {
  auto& git = draft_.git;
  const auto& record = draft_.record;
  Words parents{record.commit};
  const auto fork = record.commit == record.base_commit
                        ? ""
                        : git.ask({"merge-base", tip, record.base_commit}).value_or("");
  if (const auto merged = fork.substr(0, fork.find('\n'));
      !merged.empty() && !contains(git, record.commit, merged)) {
    parents.push_back(merged);
  }
  const auto verdict = policy_.judge(parents, edited_tree(git, tip, {}));
  if (verdict.files.empty() && parents.size() == 1) {
    return {};
  }
  Words excluded{record.commit, record.base_commit};
  std::ranges::copy(std::views::values(record.known), std::back_inserter(excluded));
  const auto commits = read_commits(tip, excluded);
  auto why = contains(git, tip, record.commit)
                 ? need_to_squash(commits)
                 : "it had rewritten the branch, and Troupe never forces";
  if (!why && !verdict.is_whole) {
    why = "they change files that are withheld";
  }
  if (!why) {
    const auto is_merge = [](const auto& commit) { return commit.second.parents.size() > 1; };
    return {rewrite(tip, commits), verdict.files,
            parents.size() > 1 || std::ranges::any_of(commits, is_merge)};
  }
  draft_.remarks.say(fmt::format("The job's commits were squashed into one{}, because {}.",
                                 parents.size() > 1 ? " merge" : "", *why));
  return {
      writer_.write_to_publish({verdict.tree, parents, safe_message(squashed_message(commits))}),
      verdict.files, parents.size() > 1};
}

// Reads only the latest commits of a long history: one more than may be published.
History::Commits History::read_commits(const std::string& tip, const Words& excluded) {
  std::string range = tip + '\n';
  for (const auto& id : excluded) {
    range += '^' + id + '\n';
  }
  const auto log = draft_.git.run(
      {"log", "-z", "--stdin", "--topo-order", "--reverse", "--date=raw", "--encoding=UTF-8",
       fmt::format("--max-count={}", max_commits + 1), "--format=%H%n%T%n%P%n%ad%n%cd%n%B"},
      {.input = range});
  Commits commits;
  for (auto text : split(log, '\0')) {
    const auto take_line = [&] {
      auto line = text.substr(0, text.find('\n'));
      text.erase(0, line.size() + 1);
      return line;
    };
    auto id = take_line();
    Commit commit{.tree = take_line(),
                  .parents = split(take_line(), ' '),
                  .authored_at = take_line(),
                  .committed_at = take_line()};
    commit.message = std::move(text);
    commits.emplace_back(std::move(id), std::move(commit));
  }
  return commits;
}

std::optional<std::string> History::need_to_squash(const Commits& commits) {
  if (commits.size() > max_commits) {
    return fmt::format("there were more than {}", max_commits);
  }
  std::optional<std::string> why;
  for (const auto& [id, commit] : commits) {
    if (commit.parents.empty() || commit.parents.size() > 2) {
      why = "one of them has no parent, or more than two";
    } else if (!policy_.judge(commit.parents, commit.tree).is_whole) {
      why = "they change files that are withheld";
    }
  }
  return why;
}

std::string History::rewrite(const std::string& tip, const Commits& commits) {
  const auto new_id = [&](const std::string& id) {
    return rewritten_.contains(id) ? rewritten_.at(id) : id;
  };
  for (auto [id, commit] : commits) {
    if (!rewritten_.contains(id)) {
      std::ranges::transform(commit.parents, commit.parents.begin(), new_id);
      commit.message = safe_message(commit.message);
      rewritten_[id] = writer_.write_to_publish(std::move(commit));
    }
  }
  return new_id(tip);
}

// A rebase has copied the branch's own commits, whose messages are on the forge already.
std::string History::squashed_message(const Commits& commits) {
  Paths told{boost::trim_copy(draft_.order.message)};
  for (const auto& [id, commit] : read_commits(draft_.record.commit, {draft_.record.base_commit})) {
    told.insert(boost::trim_copy(commit.message));
  }
  Words messages;
  for (const auto& [id, commit] : commits) {
    if (told.insert(boost::trim_copy(commit.message)).second) {
      messages.push_back(commit.message);
    }
  }
  if (messages.size() != 1) {
    messages.insert(messages.begin(), draft_.order.message);
  }
  return fmt::format("{}", fmt::join(messages, "\n"));
}

std::string History::safe_message(const std::string& message) {
  const auto& order = draft_.order;
  auto safe = without_closing_words(std::string_view(message).substr(0, max_message),
                                    draft_.withheld.empty() ? order.issue : std::nullopt);
  if (policy_.holds_secret(message) || policy_.holds_secret(safe)) {
    draft_.remarks.say("A commit message that holds one of the job's secrets is withheld.");
    return "Commit with a withheld message\n";
  }
  if (safe.empty()) {
    return "Commit without a message\n";
  }
  return order.as_patch ? safe_for_git_am(safe) : safe;
}

}  // namespace troupe::repositories
