#include "drivers/housekeeping/housekeeper.hpp"

#include <utility>

#include <boost/asio/post.hpp>
#include <spdlog/spdlog.h>

#include "drivers/housekeeping/leftovers.hpp"
#include "drivers/posix/stopping.hpp"
#include "drivers/repositories/checkout_record.hpp"
#include "drivers/state/caches.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace {

// Caches last for days, so a short `retention` need not make sweeps frequent.
constexpr auto sweep_interval = std::chrono::minutes(30);

void warn_if_failed(const Result<Done>& removed) {
  if (!removed && !should_stop()) {
    spdlog::warn("{}", removed.error().message);
  }
}

void remove_files_before(Instant time, const std::filesystem::path& folder) {
  for (const auto& name : names_in(folder).value_or(Names{})) {
    const auto version = layers::stat_entry(folder / name);
    if (version.kind == layers::Kind::folder) {
      remove_files_before(time, folder / name);
    } else if (std::chrono::nanoseconds(version.mtime) < time.time_since_epoch()) {
      ::unlink((folder / name).c_str());
    }
  }
}

// Removes the caches that have expired, and the expired LFS objects of the remaining mirrors.
void remove_expired_caches(const std::filesystem::path& state, Instant now) {
  remove_files_before(now - copy_lifetime, base_checks_folder(state));
  for (const auto& cache : list_caches(state)) {
    if (should_stop()) {
      break;
    }
    if (has_expired(cache, now)) {
      warn_if_failed(remove_cache(cache).map([](bool) { return Done{}; }));
    } else if (cache.kind == CacheKind::mirror) {
      if (const auto lock = lock_if_idle(cache)) {
        remove_files_before(now - mirror_lifetime, repositories::lfs_store(cache.folder));
      }
    }
  }
}

}  // namespace

Housekeeper::Housekeeper(std::filesystem::path state, std::string boot_id)
    : state_(std::move(state)), clock_(state_, std::move(boot_id)) {}

void Housekeeper::clear_after(const AttemptFolder& attempt) {
  if (!temporary_folders(attempt).empty()) {
    post([this, attempt] { remove_temporary_folders(attempt); });
  }
}

void Housekeeper::sweep() {
  if (sweep_is_waiting_.exchange(true)) {
    return;
  }
  post([this] {
    sweep_is_waiting_ = false;
    free_idle_caches(state_);
    const auto now = std::chrono::steady_clock::now();
    if (swept_at_ && now - *swept_at_ < sweep_interval) {
      return;
    }
    const bool is_first = !std::exchange(swept_at_, now);
    clock_.save();
    const auto trust = clock_.read();
    if (trust.jump) {
      spdlog::warn("{}", jump_warning(trust));
    }
    remove_expired_caches(state_, trust.trusted);
    if (is_first) {
      clear_after_earlier_attempts();
    }
  });
}

void Housekeeper::post(std::function<void()> work) {
  ++tasks_;
  boost::asio::post(thread_, [this, work = std::move(work)] {
    work();
    --tasks_;
  });
}

void Housekeeper::remove_temporary_folders(const AttemptFolder& attempt) {
  for (const auto& folder : temporary_folders(attempt)) {
    warn_if_failed(remove_from_state(state_, folder));
  }
}

void Housekeeper::clear_after_earlier_attempts() {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(AttemptFolder::parent(state_), error), end;
       !error && entry != end && !should_stop(); entry.increment(error)) {
    const AttemptFolder attempt(entry->path());
    if (!temporary_folders(attempt).empty() && is_over(attempt)) {
      remove_temporary_folders(attempt);
    }
  }
}

}  // namespace troupe
