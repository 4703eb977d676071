#include "drivers/workspace/diff_pages.hpp"

#include <thread>
#include <utility>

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

// ShownChanges are the changes of one layer, as one viewer may see them.
class ShownChanges {
 public:
  ShownChanges(const LayerFolder& layer, const Findings& findings, const DiffViewer& viewer,
               const LiveChanges* live = nullptr)
      : layer_(layer), findings_(findings), live_(live), entries_(in_diff_order(findings.changes)) {
    std::erase_if(entries_, [](const ChangeEntry* entry) {
      return !has_contents(entry->second.before) && !has_contents(entry->second.after);
    });
    if (live != nullptr || viewer.audience != Audience::admin) {
      auto secrets = readable_secrets(findings.request.job_secrets);
      secrets.insert(secrets.end(), viewer.secrets.begin(), viewer.secrets.end());
      concealed_.emplace(secrets);
    }
  }

  [[nodiscard]] Result<FileList> list() const {
    FileList all{.final = live_ == nullptr};
    for (const auto* entry : entries_) {
      all.files.push_back(listed(*entry));
    }
    return all;
  }

  [[nodiscard]] Result<DiffPage> page(const DiffRange& range) const {
    const auto offset = std::min(range.offset, entries_.size());
    const auto wanted =
        std::span(entries_).subspan(offset, std::min(range.limit, entries_.size() - offset));
    const auto read = [this](const ChangeEntry& entry) { return contents(entry); };
    return next_patches(findings_.request.git, wanted, read, max_comparing_time)
        .map([&](std::vector<std::string> patches) { return page_of(offset, std::move(patches)); });
  }

 private:
  [[nodiscard]] DiffPage page_of(std::size_t offset, std::vector<std::string> patches) const {
    DiffPage page{.final = live_ == nullptr, .total = entries_.size()};
    std::size_t bytes = 0;
    for (auto& patch : patches) {
      bytes += patch.size();
      if (bytes > max_diff_page_bytes && !page.files.empty()) {
        break;
      }
      page.files.push_back({listed(*entries_[offset++]), std::move(patch)});
    }
    if (offset < entries_.size()) {
      page.next = offset;
    } else {
      const auto commits = side_commits_of(layer_, findings_);
      page.other_commits = concealed_ ? concealed_commits(findings_, commits, *concealed_)
                                      : side_commits_text(commits);
    }
    return page;
  }

  [[nodiscard]] ChangedFile listed(const ChangeEntry& entry) const {
    const auto& [path, change] = entry;
    const auto shown = [&](const std::string& name) {
      return concealed_ ? concealed_->masked(name) : name;
    };
    const auto if_it_was = has_contents(change.after) ? FileStatus::modified : FileStatus::deleted;
    return {shown(path), has_contents(change.before) ? if_it_was : FileStatus::added,
            change.moved_from.empty() ? std::nullopt : std::optional(shown(change.moved_from)),
            change.withheld};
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
  std::vector<const ChangeEntry*> entries_;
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
