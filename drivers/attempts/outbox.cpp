#include "drivers/attempts/outbox.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <set>
#include <tuple>

#include <dirent.h>
#include <fcntl.h>

#include "drivers/agents/trusted_snapshot.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_strays = 5;
constexpr off_t max_report_bytes = 1L << 20;

using Listing = std::unique_ptr<DIR, int (*)(DIR*)>;

Listing open_listing(const fs::path& folder) {
  Fd fd(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  Listing listing(fd ? ::fdopendir(fd.get()) : nullptr, ::closedir);
  if (listing) {
    fd.release();
  }
  return listing;
}

// Returns the empty text at the end of the listing, where errno tells a failure.
std::string_view next_name(const Listing& listing) {
  for (errno = 0; const dirent* entry = ::readdir(listing.get()); errno = 0) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      return name;
    }
  }
  return {};
}

// Tells an error of the machine from one that a job can cause with the files that it leaves.
bool is_machine_error() {
  return errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO;
}

// Keeps the lowest-numbered files of one kind, in memory that does not grow with their number.
class Series {
 public:
  explicit Series(std::string_view stem) : stem_(stem) {}

  bool take(std::string_view name) {
    constexpr std::string_view ending = ".json";
    if (!name.starts_with(stem_) || !name.ends_with(ending)) {
      return false;
    }
    auto digits = name.substr(stem_.size(), name.size() - stem_.size() - ending.size());
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
      return false;
    }
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    lowest_.emplace(digits.size(), digits, name);
    if (lowest_.size() > max_outbox_files) {
      lowest_.erase(std::prev(lowest_.end()));
      ++more_;
    }
    return true;
  }

  [[nodiscard]] Result<OutboxFiles> read(const fs::path& folder, std::size_t limit) const {
    OutboxFiles files{.more = more_};
    for (const auto& [length, digits, name] : lowest_) {
      auto bytes = read_regular_file(folder / name, limit + 1);
      if (!bytes && is_machine_error()) {
        return system_failure("read " + (folder / name).string());
      }
      files.first.push_back({name, std::move(bytes)});
    }
    return files;
  }

 private:
  std::string_view stem_;
  std::set<std::tuple<std::size_t, std::string, std::string>> lowest_;  // A number has any length.
  std::size_t more_ = 0;
};

}  // namespace

Result<Outbox> read_outbox_files(const AttemptFolder& attempt) {
  const auto folder = attempt.outbox();
  const auto listing = open_listing(folder);
  if (!listing) {
    return is_machine_error() ? system_failure("open " + folder.string())
                              : Result<Outbox>(Outbox{.readable = errno == ENOENT});
  }
  Outbox outbox;
  Series requests("request-");
  Series events("event-");
  Series actions("action-");
  for (auto name = next_name(listing); !name.empty(); name = next_name(listing)) {
    if (!requests.take(name) && !events.take(name) && !actions.take(name) &&
        outbox.strays.size() < max_strays) {
      outbox.strays.emplace_back(name);
    }
  }
  if (errno != 0) {
    return system_failure("read " + folder.string());
  }
  return requests.read(folder, max_request_bytes)
      .and_then([&](OutboxFiles files) {
        outbox.requests = std::move(files);
        return events.read(folder, max_event_bytes);
      })
      .and_then([&](OutboxFiles files) {
        outbox.events = std::move(files);
        return actions.read(folder, max_action_bytes);
      })
      .map([&](OutboxFiles files) {
        outbox.actions = std::move(files);
        return std::move(outbox);
      });
}

bool is_outbox_empty(const AttemptFolder& attempt) {
  const auto listing = open_listing(attempt.outbox());
  return listing ? next_name(listing).empty() && errno == 0 : errno == ENOENT;
}

Result<Outbox> read_outbox(const AttemptFolder& attempt, const AttemptFolder& first) {
  return load_snapshot(first.snapshot())
      .and_then([&](const std::optional<TrustedSnapshot>& snapshot) {
        return read_outbox_files(attempt).map([&](Outbox outbox) {
          auto before = snapshot.value_or(TrustedSnapshot{});
          for (const auto& [name, flow] : before.open_flows) {
            outbox.open_flows.insert(name);
          }
          outbox.flow_problems = std::move(before.flow_problems);
          return outbox;
        });
      });
}

Result<std::string> read_report_end(const AttemptFolder& attempt) {
  const Fd report = open_regular_file(attempt.report());
  if (!report) {
    return is_machine_error() ? system_failure("read " + attempt.report().string())
                              : Result<std::string>("");
  }
  const off_t size = ::lseek(report.get(), 0, SEEK_END);
  ::lseek(report.get(), std::max<off_t>(size - max_report_bytes, 0), SEEK_SET);
  return read_up_to(report.get(), max_report_bytes);
}

}  // namespace troupe
