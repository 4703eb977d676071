#include "drivers/workspace/diff_pages.hpp"

#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "drivers/secrets/secrets.hpp"
#include "drivers/workspace/concealing.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/live_changes.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace layers {
namespace {

constexpr std::size_t max_diff_page_bytes = 2UL << 20;
constexpr Duration max_comparing_time = std::chrono::seconds(15);
constexpr auto max_collecting_time = std::chrono::seconds(5);

// A cursor is made of the path as it is shown, since neither its text nor its order may give away a
// secret in the real one. It is in hexadecimal, because a path need not be UTF-8.
std::string cursor_for(bool withheld, std::string_view shown_path) {
  const std::vector<unsigned char> bytes(shown_path.begin(), shown_path.end());
  return fmt::format("{:d}{:02x}", withheld, fmt::join(bytes, ""));
}

// ShownChanges are the changes of one layer, as one viewer may see them.
class ShownChanges {
 public:
  ShownChanges(const LayerFolder& layer, const Findings& findings, const DiffViewer& viewer,
               const LiveChanges* live = nullptr)
      : layer_(layer), findings_(findings), live_(live) {
    if (live != nullptr || viewer.audience != Audience::admin) {
      auto secrets = readable_secrets(findings.request.job_secrets);
      secrets.insert(secrets.end(), viewer.secrets.begin(), viewer.secrets.end());
      concealed_.emplace(secrets);
    }
    std::map<std::string, int> namesakes;  // Masking can make two paths look alike.
    for (const auto& entry : findings.changes) {
      if (has_contents(entry.second.before) || has_contents(entry.second.after)) {
        const auto cursor = cursor_for(entry.second.withheld, shown(entry.first));
        const int earlier = namesakes[cursor]++;
        entries_.emplace(earlier == 0 ? cursor : fmt::format("{}-{}", cursor, earlier), &entry);
      }
    }
  }

  [[nodiscard]] Result<FileList> list() const {
    FileList all{.final = live_ == nullptr};
    for (const auto& entry : entries_) {
      all.files.push_back(listed(entry));
    }
    return all;
  }

  [[nodiscard]] Result<DiffPage> page(const DiffRange& range) const {
    const auto first = entries_.upper_bound(range.after);
    std::vector<const ChangeEntry*> wanted;
    for (auto at = first; at != entries_.end() && wanted.size() < range.limit; ++at) {
      wanted.push_back(at->second);
    }
    const auto read = [this](const ChangeEntry& entry) { return contents(entry); };
    return next_patches(findings_.request.git, wanted, read, max_comparing_time)
        .map([&](std::vector<std::string> patches) { return page_of(first, std::move(patches)); });
  }

 private:
  using ByCursor = std::map<std::string, const ChangeEntry*>;

  [[nodiscard]] DiffPage page_of(ByCursor::const_iterator at,
                                 std::vector<std::string> patches) const {
    DiffPage page{.final = live_ == nullptr, .total = entries_.size()};
    std::size_t bytes = 0;
    for (auto& patch : patches) {
      bytes += patch.size();
      if (bytes > max_diff_page_bytes && !page.files.empty()) {
        break;
      }
      page.files.push_back({listed(*at++), std::move(patch)});
    }
    if (at != entries_.end()) {
      page.next = at == entries_.begin() ? "" : std::prev(at)->first;
    } else {
      const auto commits = side_commits_of(layer_, findings_);
      page.other_commits = concealed_ ? concealed_commits(findings_, commits, *concealed_)
                                      : side_commits_text(commits);
    }
    return page;
  }

  [[nodiscard]] std::string shown(const std::string& path) const {
    return concealed_ ? concealed_->masked(path) : path;
  }

  [[nodiscard]] ChangedFile listed(const ByCursor::value_type& entry) const {
    const auto& [path, change] = *entry.second;
    const auto if_it_was = has_contents(change.after) ? FileStatus::modified : FileStatus::deleted;
    return {shown(path), has_contents(change.before) ? if_it_was : FileStatus::added,
            change.moved_from.empty() ? std::nullopt : std::optional(shown(change.moved_from)),
            change.withheld, entry.first};
  }

  [[nodiscard]] Result<Contents> contents(const ChangeEntry& entry) const {
    auto read = live_ == nullptr ? archived_contents(layer_, entry.second) : live_->contents(entry);
    if (read && concealed_) {
      read->refusal = why_concealed(findings_, entry, *read, *concealed_);
    }
    return read;
  }

  const LayerFolder& layer_;
  const Findings& findings_;
  const LiveChanges* live_;
  ByCursor entries_;
  std::optional<SecretFinder> concealed_;
};

bool has_entry(const fs::path& path) { return stat_entry(path).kind != Kind::absent; }

// Once a job has ended, files leave its view, and then the view goes to another run. Each of those
// steps leaves one of these signs first.
bool is_view_intact(const LayerFolder& layer, const Version& origin) {
  return !has_entry(layer.by_products()) && !has_entry(layer.findings()) &&
         stat_entry(layer.origin()) == origin;
}

template <class Show>
auto show_view(const LayerFolder& layer, const DiffViewer& viewer, const Show& show) {
  return load_origin(layer.origin()).and_then([&](std::optional<Origin> origin) {
    if (!origin || origin->request.purpose != Purpose::work) {
      return show(ShownChanges(layer, {}, viewer));
    }
    return LiveChanges::find(std::move(*origin)).and_then([&](const LiveChanges& live) {
      return show(ShownChanges(layer, live.findings(), viewer, &live));
    });
  });
}

// No lock keeps the view in place, so what was read from it counts only if it is intact afterwards.
template <class Answer, class Show>
Result<Answer> show_first(std::span<const fs::path> candidates, const DiffViewer& viewer,
                          const Show& show) {
  const auto deadline = std::chrono::steady_clock::now() + max_collecting_time;
  while (!candidates.empty()) {
    const LayerFolder layer{fs::absolute(candidates.front())};
    // The findings are stored before the origin goes, so in this order one of them is seen.
    const auto origin = stat_entry(layer.origin());
    const auto findings = load<Findings>(layer.findings());
    if (!findings || *findings) {
      return findings.and_then(
          [&](const auto& found) { return show(ShownChanges(layer, found.value(), viewer)); });
    }
    if (origin.kind == Kind::absent) {
      candidates = candidates.subspan(1);
    } else if (is_view_intact(layer, origin)) {
      if (auto answer = show_view(layer, viewer, show); is_view_intact(layer, origin)) {
        return answer;
      }
    } else if (std::chrono::steady_clock::now() > deadline) {
      return fail(Fault::unavailable, "the run's changes are being collected; ask again");
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  return Answer{.final = true};
}

}  // namespace
}  // namespace layers

Result<FileList> changed_files_in(const std::vector<std::filesystem::path>& layers,
                                  const DiffViewer& viewer) {
  return layers::show_first<FileList>(layers, viewer,
                                      [](const auto& changes) { return changes.list(); });
}

Result<DiffPage> diff_page_in(const std::vector<std::filesystem::path>& layers,
                              const DiffViewer& viewer, const DiffRange& range) {
  return layers::show_first<DiffPage>(layers, viewer,
                                      [&](const auto& changes) { return changes.page(range); });
}

std::string diff_text(const DiffPage& page, bool after_withheld) {
  std::string text;
  for (const auto& file : page.files) {
    text += layers::heading_before(file.withheld, after_withheld) + file.patch;
    after_withheld = file.withheld;
  }
  return text + page.other_commits;
}

}  // namespace troupe
