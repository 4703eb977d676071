// Every commit is made anew from edits that were looked at, so nothing else of the job's own
// commits can reach the forge.

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <strings.h>

#include "drivers/repositories/commit_message.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/repositories/snapshot.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/selection.hpp"

namespace troupe::repositories {
namespace {

using layers::at_or_above;
using layers::has_below;
using layers::split;

constexpr std::size_t max_commits = 100;
constexpr std::size_t max_listed = 1000;
constexpr std::size_t min_secret = 6;

struct Step {
  Tree edits;
  std::string message;
};

// These say where a clone fetches more from.
bool names_sources(const std::string& path) {
  return ::strcasecmp(path.c_str(), ".gitmodules") == 0 ||
         ::strcasecmp(path.c_str(), ".lfsconfig") == 0;
}

class Proposer {
 public:
  Proposer(const ProposalOrder& order, Reopened checkout)
      : order_(order), git_(std::move(checkout.git)), note_(std::move(checkout.note)) {
    std::ranges::copy_if(order.secrets, std::back_inserter(secrets_),
                         [](const auto& secret) { return secret.size() >= min_secret; });
  }

  Asked<Proposal> propose() && {
    if (order_.base != note_.commit) {
      git_.refuse("the checkout was made at another commit than " + order_.base);
    }
    base_ = list_tree(git_, order_.base);
    guard_link_targets(base_);
    guard_link_targets(list_tree(git_, note_.default_commit));
    const auto wanted = allowed_files();
    auto [steps, reached] = jobs_commits();
    steps.push_back({edits_between(reached, wanted), order_.message});

    Paths files;
    for (const auto& [path, entry] : edits_between(base_, wanted)) {
      files.insert(path);
    }
    Proposal proposal;
    if (!files.empty()) {
      proposal.commit = commit(steps);
    }
    proposal.files = listed(files, "changed files");
    proposal.withheld = listed(withheld_, "withheld files");
    proposal.remark = fmt::format("{}", fmt::join(remarks_, " "));
    return git_.answer(std::move(proposal));
  }

 private:
  void say(const std::string& sentence) {
    if (std::ranges::count(remarks_, sentence) == 0) {
      remarks_.push_back(sentence);
    }
  }

  void guard_link_targets(const Tree& tree) {
    guarded_.merge(follow_links(git_, tree, [](const std::string& path) {
                     return layers::is_protected(path, {});
                   }).targets);
  }

  [[nodiscard]] bool holds_secret(std::string_view bytes) const {
    return std::ranges::any_of(
        secrets_, [&](const auto& secret) { return bytes.find(secret) != std::string::npos; });
  }

  [[nodiscard]] bool is_pinned(const std::string& path) const {
    return at_or_above(path, [&](const auto& part) { return note_.pinned.contains(part); });
  }

  // Moves the edits that must not be published to `withheld_`, and returns whether there were any.
  bool withhold(Tree& edits) {
    Ids unread;
    for (const auto& entry : std::views::values(edits)) {
      if (entry.is_blob()) {
        unread.insert(entry.id);
      }
    }
    Ids tainted;
    read_blobs(git_, Ids(unread), max_file_size, [&](const auto& id, std::string_view bytes) {
      unread.erase(id);
      if (holds_secret(bytes)) {
        tainted.insert(id);
      }
    });
    const auto is_barred = [&](const std::string& path, const Entry& entry) {
      if (entry.exists() && (tainted.contains(entry.id) || holds_secret(path))) {
        say("Files that hold one of the job's secrets are withheld.");
        return true;
      }
      if (is_pinned(path)) {
        say("The job saw the default branch's settings and instructions, so its changes to those "
            "that differ on this branch are withheld.");
        return true;
      }
      if (entry.is_submodule() || entry_at(base_, path).is_submodule()) {
        say("Changes to submodules are withheld.");
        return true;
      }
      return (entry.exists() && unread.contains(entry.id)) ||
             at_or_above(path,
                         [](auto part) { return layers::is_git_name(layers::leaf_of(part)); }) ||
             ((layers::is_protected(path, guarded_) || names_sources(path)) &&
              !layers::is_allowed(path, order_.allow_changes));
    };
    return 0 < std::erase_if(edits, [&](const auto& edit) {
             const bool barred = is_barred(edit.first, edit.second);
             if (barred) {
               withheld_.insert(edit.first);
             }
             return barred;
           });
  }

  // The base, with those changes in the folder that may be published.
  Tree allowed_files() {
    git_.run({"read-tree", order_.base});
    const auto snapshot = take_snapshot(git_, order_.folder, base_, note_.pinned);
    if (!snapshot.left_out.empty()) {
      withheld_ = snapshot.left_out;
      say("Files over 100 MB, files in submodules and other repositories, and names that git "
          "forbids are withheld.");
    }
    auto edits = edits_between(base_, snapshot.tree);
    std::erase_if(edits, [&](const auto& edit) {  // Troupe did these.
      const auto pin = note_.pinned.find(edit.first);
      return pin != note_.pinned.end() && (!edit.second.exists() || edit.second.id == pin->second);
    });
    withhold(edits);
    auto tree = base_;
    std::erase_if(tree, [&](const auto& file) {
      return edits.contains(file.first) && !edits.at(file.first).exists();
    });
    for (const auto& [path, entry] : edits) {
      // What stays may be a folder where this is a file, or the other way round.
      const auto is_file = [&](const std::string& above) { return tree.contains(above); };
      if (entry.exists() &&
          (has_below(tree, path) || at_or_above(layers::parent_of(path), is_file))) {
        withheld_.insert(path);
      } else if (entry.exists()) {
        tree[path] = entry;
      }
    }
    return tree;
  }

  // Empty if the job has wrecked its repository.
  std::string jobs_tip() {
    git_.enter({order_.folder / ".git"});
    std::string tip;
    for (const auto& ref : {ref_of(order_.branch.value_or("")), std::string("HEAD")}) {
      if (tip.empty() && (ref == "HEAD" || is_ref_name(ref))) {
        tip = git_.attempt({"rev-parse", "--verify", "--quiet", ref + "^{commit}"}).output;
      }
    }
    git_.enter(own_place(order_.folder));
    return tip.substr(0, tip.find('\n'));
  }

  // Oldest first. None unless they are one line on the base.
  std::optional<Words> line_to(const std::string& tip) {
    Words line;
    auto parent = order_.base;
    const auto lines = git_.run({"rev-list", "--parents", "--topo-order", "--reverse",
                                 fmt::format("--max-count={}", max_commits), tip, '^' + parent});
    for (const auto& ids : split(lines, '\n')) {  // "COMMIT PARENTS"
      line.push_back(ids.substr(0, ids.find(' ')));
      if (ids != line.back() + ' ' + std::exchange(parent, line.back())) {
        return std::nullopt;
      }
    }
    return line;
  }

  bool withhold_ignored_in(const std::string& tip) {
    git_.run({"read-tree", tip});
    auto ignored =
        split(git_.run({"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"}), '\0');
    std::erase_if(ignored, [&](const std::string& path) { return base_.contains(path); });
    withheld_.insert(ignored.begin(), ignored.end());
    return !ignored.empty();
  }

  // Those that can be kept, and the tree that they lead to.
  std::pair<std::vector<Step>, Tree> jobs_commits() {
    const auto tip = jobs_tip();
    const auto line = layers::is_object_id(tip) ? line_to(tip) : Words{};
    if (!line) {
      say(
          fmt::format("The job's commits are not kept apart, since they are not one line of at "
                      "most {} on the commit that it started from.",
                      max_commits));
      return {{}, base_};
    }
    std::vector<Step> steps;
    auto reached = base_;
    bool spoilt = false;
    for (const auto& id : *line) {
      auto tree = list_tree(git_, id);
      steps.push_back({edits_between(reached, tree),
                       git_.run({"log", "-1", "--format=%B", "--encoding=UTF-8", id, "--"})});
      spoilt = withhold(steps.back().edits) || spoilt;
      reached = std::move(tree);
    }
    if ((!line->empty() && withhold_ignored_in(tip)) || spoilt) {
      say("The job's commits are not kept apart, since they change withheld or ignored files.");
      return {{}, base_};
    }
    return {std::move(steps), std::move(reached)};
  }

  std::string message_for(const Step& step) {
    auto message = safe_for_git_am(without_closing_words(step.message, std::nullopt));
    if (holds_secret(step.message) || holds_secret(message)) {
      say("A commit message that holds one of the job's secrets is withheld.");
      return "Commit with a withheld message\n";
    }
    return message.empty() ? "Commit without a message\n" : message;
  }

  std::string commit(const std::vector<Step>& steps) {
    Words identity;
    for (const char* role : {"AUTHOR", "COMMITTER"}) {
      identity.insert(identity.end(), {fmt::format("GIT_{}_NAME=Troupe", role),
                                       fmt::format("GIT_{}_EMAIL=troupe@localhost", role),
                                       fmt::format("GIT_{}_DATE=@{} +0000", role, note_.time)});
    }
    git_.run({"read-tree", order_.base});
    auto tip = order_.base;
    for (const auto& step : steps) {
      if (!step.edits.empty()) {
        tip = git_.line({"commit-tree", "-p", tip, write_tree(git_, step.edits)},
                        {.input = message_for(step), .env = identity});
      }
    }
    return tip;
  }

  Words listed(const Paths& paths, std::string_view what) {
    if (paths.size() > max_listed) {
      say(fmt::format("Only the first {} of {} {} are listed.", max_listed, paths.size(), what));
    }
    Words list;
    for (const auto& path : paths | std::views::take(max_listed)) {
      list.push_back(holds_secret(path) ? "(a name that holds a secret)" : path);
    }
    return list;
  }

  const ProposalOrder& order_;
  Git git_;
  Note note_;
  Words secrets_;
  Tree base_;
  Paths guarded_;
  Paths withheld_;
  Words remarks_;
};

}  // namespace

Asked<Proposal> propose(const ProposalOrder& order) {
  return Proposer(order, reopen(order.git, order.folder)).propose();
}

}  // namespace troupe::repositories
