#include "drivers/workspace/uncommitted_work.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include <sys/stat.h>

#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/git_trace.hpp"
#include "drivers/workspace/job_git.hpp"
#include "drivers/workspace/place.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// At most this many new files are searched for the lines of a file that is gone.
constexpr std::size_t max_searched = 200;

bool is_same(const Side& one, const Side& other) {
  if (!has_contents(one.version) || !has_contents(other.version)) {
    return has_contents(one.version) == has_contents(other.version);
  }
  return one.version.kind == other.version.kind &&
         same_contents(open_regular_file(one.contents), open_regular_file(other.contents));
}

// Returns nothing for an entry that cannot be merged line by line, and "" for a missing one.
std::optional<std::string> text_of(const Side& side) {
  if (!has_contents(side.version)) {
    return "";
  }
  auto text = side.version.kind == Kind::file && side.version.size <= max_shown
                  ? read_regular_file(side.contents, max_shown)
                  : std::nullopt;
  return text && text->find('\0') == std::string::npos ? text : std::nullopt;
}

bool is_executable(const Version& version) { return (version.mode & S_IXUSR) != 0; }

class UncommittedWorkGuard {
 public:
  UncommittedWorkGuard(const LayerFolder& layer, const Origin& origin, ChangeSet& changes)
      : layer_(layer), origin_(origin), changes_(changes), git_(plain_git(*origin.request.git)) {}

  Result<Done> run(bool left_a_stash, Remarks& remarks) && {
    std::map<const Repository*, Paths> suspects;
    for (const auto& [path, change] : changes_) {
      if (const auto* repository = origin_.repository_of(path);
          repository != nullptr && is_suspect(path, change)) {
        suspects[repository].insert(path);
      }
      if (!change.moved_from.empty()) {
        moved_to_[change.moved_from] = path;
      }
    }
    if (!suspects.empty()) {
      overwrites_ = find_overwrites(origin_, left_a_stash);
    }
    for (const auto& [repository, paths] : suspects) {
      const auto looked = check_repository(*repository, paths);
      if (!looked && looked.error().fault == Fault::storage) {
        return looked;
      }
      for (const auto& path : looked ? Paths{} : paths) {
        if (has_contents(changes_.at(path).before) && overwrites_.may_cover(path)) {
          withhold(path);  // There is no committed version to compare the file with.
        }
      }
    }
    report(remarks);
    return git_.result(Done{});
  }

 private:
  [[nodiscard]] Side before(const Change& change) const {
    return {change.before, layer_.before(change)};
  }
  [[nodiscard]] Side after(const Change& change) const {
    return {change.after, layer_.after(change)};
  }

  [[nodiscard]] bool lacks_before(const Change& change) const {
    return has_contents(change.before) && stat_entry(layer_.before(change)).kind == Kind::absent;
  }

  // An earlier run of the family has already checked the changes that this one left alone. A
  // committed file matters only if its earlier contents are missing, and any other only if they are
  // known.
  [[nodiscard]] bool is_suspect(const std::string& path, const Change& change) const {
    const auto shown = origin_.legacy.shown.find(path);
    if (shown != origin_.legacy.shown.end() &&
        is_same(after(change), {shown->second.after, layer_.base().after(shown->second)})) {
      return false;
    }
    return (has_contents(change.before) || has_contents(change.after)) &&
           origin_.at(path).committed == lacks_before(change);
  }

  Result<Done> check_repository(const Repository& repository, const Paths& paths) {
    const PathMap map(origin_.request.folder, repository);
    auto git = git_in(origin_.request, repository);
    const auto in_head = repository.head.empty()
                             ? Paths{}
                             : paths_in(git.run({"ls-tree", "-r", "-z", "--full-tree",
                                                 "--name-only", repository.head}));
    Paths wanted;
    for (const auto& path : paths) {
      if (in_head.contains(map.from_top(path))) {
        wanted.insert(map.from_top(path));
      }
    }
    const auto files = git.ok() && !wanted.empty()
                           ? check_out_committed(origin_, repository, wanted)
                           : git.result(fs::path());
    for (const auto& path : files ? paths : Paths{}) {
      const auto name = map.from_top(path);
      judge(path, wanted.contains(name) ? committed_side(*files / name) : Side{});
    }
    return files.map([](const auto&) { return Done{}; });
  }

  // A filter of the job's may have written there, so no link is followed.
  Side committed_side(const fs::path& file) {
    const Fd folder = open_without_links(file.parent_path(), O_DIRECTORY);
    Side side{stat_entry(file.filename(), folder.get()), file};
    if (side.version.kind == Kind::link) {
      const auto text = link_text(file);
      git_.then([&] { return write_whole(file, [&](int fd) { return write_all(fd, text); }); });
    }
    return has_contents(side.version) ? side : Side{};
  }

  void judge(const std::string& path, const Side& committed) {
    auto& change = changes_.at(path);
    // The file was committed, but a filter or its line endings hid that.
    if (lacks_before(change)) {
      if (committed.version.size == change.before.size) {
        git_.then([&] {
          return write_copy(layer_.before(change), open_regular_file(committed.contents));
        });
      }
      return;
    }
    const auto moved = moved_to_.find(path);
    const auto& new_path = moved == moved_to_.end() ? path : moved->second;
    auto& result = changes_.at(new_path);
    const bool overwritten = overwrites_.may_cover(path) || overwrites_.may_cover(new_path);
    const bool restores_mode =
        overwritten && restore_mode(committed.version, change.before, result.after);
    if (is_same(before(change), committed) || is_same(before(change), after(result))) {
      if (restores_mode && is_same(before(change), after(change))) {
        changes_.erase(path);
      }
      return;
    }
    const bool is_new = !has_contents(committed.version);
    if (!is_new && is_same(after(change), committed)) {
      withhold(path);
    } else if (!overwritten) {
      note_replaced(path, committed, result);
    } else if (has_contents(result.after)) {
      merge(path, committed, result);
    } else if (!is_in_a_new_file(committed, before(change))) {
      is_new ? withhold(path) : make_conflict(path, committed);
    }
  }

  // The job's own edit stands, but the user should hear that it cost work of theirs.
  void note_replaced(const std::string& path, const Side& committed, const Change& result) {
    const auto base = text_of(committed);
    const auto theirs = text_of(before(changes_.at(path)));
    const auto ours = text_of(after(result));
    if (!has_contents(committed.version) && !has_contents(result.after)) {
      deleted_.insert(path);
    } else if (base && theirs && ours && has_users_lines(*base, *theirs, *theirs) &&
               !has_users_lines(*base, *theirs, *ours)) {
      replaced_.insert(path);
    }
  }

  static bool restore_mode(const Version& committed, const Version& users, Version& jobs) {
    const bool is_lost = committed.kind == Kind::file && users.kind == Kind::file &&
                         jobs.kind == Kind::file &&
                         is_executable(users) != is_executable(committed) &&
                         is_executable(jobs) == is_executable(committed);
    jobs.mode = is_lost ? applied_mode(users) : jobs.mode;
    return is_lost;
  }

  [[nodiscard]] bool is_in_a_new_file(const Side& committed, const Side& users) const {
    const auto base = text_of(committed);
    const auto theirs = text_of(users);
    std::size_t searched = 0;
    return base && theirs && std::ranges::any_of(changes_, [&](const auto& entry) {
             const auto& change = entry.second;
             const bool is_due = !has_contents(change.before) && change.after.kind == Kind::file &&
                                 !is_protected(entry.first, origin_.guarded) &&
                                 ++searched <= max_searched;
             return is_due && has_users_lines(*base, *theirs, text_of(after(change)).value_or(""));
           });
  }

  // `result` is the change at `path`, or at the path that the file was moved to.
  void merge(const std::string& path, const Side& committed, Change& result) {
    const auto users = before(changes_.at(path));
    const auto base = text_of(committed);
    const auto theirs = text_of(users);
    const auto ours = text_of(after(result));
    if (!base || !theirs || !ours || !has_contents(users.version)) {
      return make_conflict(path, committed);
    }
    const auto merged = git_.attempt(
        {"merge-file", "--stdout", layer_.after(result),
         has_contents(committed.version) ? committed.contents : "/dev/null", users.contents});
    const bool has_lines = has_users_lines(*base, *theirs, *ours);
    if (ran_out_of_resources(merged)) {
      return git_.fail_with(merged);
    }
    if (merged.exit_code == 0 ? merged.output == *ours : has_lines) {
      return;
    }
    if (merged.exit_code != 0 || has_lines || &result != &changes_.at(path)) {
      // Lines that are found elsewhere may have been moved, or be alike by chance.
      make_conflict(path, committed);
    } else {
      result.after.size = std::ssize(merged.output);
      git_.then([&] {
        return write_whole(layer_.after(result),
                           [&](int fd) { return write_all(fd, merged.output); });
      });
      restored_.insert(path);
    }
  }

  void withhold(const std::string& path) {
    changes_.at(path).withheld = true;
    withheld_.insert(path);
  }

  void make_conflict(const std::string& path, const Side& committed) {
    auto& change = changes_.at(path);
    const auto mode =
        change.before.kind == committed.version.kind ? change.before.mode : committed.version.mode;
    change.before = {.kind = committed.version.kind,
                     .mode = mode,
                     .uid = change.before.uid,
                     .gid = change.before.gid,
                     .size = committed.version.size};
    git_.then([&] {
      return has_contents(committed.version)
                 ? write_copy(layer_.before(change), open_regular_file(committed.contents))
                 : remove_entry(layer_.before(change));
    });
    change.overlaps = true;
  }

  void report(Remarks& remarks) const {
    const std::array<std::pair<const Paths*, const char*>, 4> kinds{
        {{&withheld_, "The job discarded uncommitted work in {}; that is withheld."},
         {&restored_,
          "The job's git commands dropped uncommitted edits in {}, which Troupe has merged back "
          "in."},
         {&replaced_, "The job's own edits replace uncommitted lines in {}."},
         {&deleted_, "The job deleted files that were never committed: {}."}}};
    for (const auto& [paths, sentence] : kinds) {
      if (!paths->empty()) {
        remarks.say(fmt::format(fmt::runtime(sentence), first_of(*paths)));
      }
    }
  }

  const LayerFolder& layer_;
  const Origin& origin_;
  ChangeSet& changes_;
  Git git_;
  Overwrites overwrites_;
  std::map<std::string, std::string> moved_to_;
  Paths withheld_;
  Paths restored_;
  Paths replaced_;
  Paths deleted_;
};

}  // namespace

Result<Done> protect_uncommitted_work(const LayerFolder& layer, const Origin& origin,
                                      bool left_a_stash, ChangeSet& changes, Remarks& remarks) {
  if (!origin.request.git || origin.request.target != ChangeTarget::folder) {
    return Done{};
  }
  return UncommittedWorkGuard(layer, origin, changes).run(left_a_stash, remarks);
}

bool has_users_lines(std::string_view committed, std::string_view users, std::string_view jobs) {
  std::unordered_map<std::string, std::array<int, 3>> counts;
  std::size_t column = 0;
  for (const auto text : {committed, users, jobs}) {
    for (const auto& line : split(text, '\n')) {
      ++counts[line].at(column);
    }
    ++column;
  }
  bool has_proof = false;
  for (const auto& [line, count] : counts) {
    const auto [was, wanted, is] = count;
    if (wanted > was && is < wanted) {
      return false;
    }
    has_proof = has_proof || wanted > was;
  }
  return has_proof;
}

}  // namespace troupe::layers
