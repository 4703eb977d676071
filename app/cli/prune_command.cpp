// `prune` removes files itself, so that it works on a disk that is too full for a node to start.
// Only the deletion of runs from the store goes through a node.

#include <span>

#include "app/cli/command_groups.hpp"
#include "app/cli/history.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/space_text.hpp"
#include "config/document/scalars.hpp"
#include "drivers/housekeeping/leftovers.hpp"
#include "drivers/housekeeping/trusted_clock.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/host.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;
using Families = std::span<const Measured<EndedFamily>>;

constexpr std::size_t families_at_once = 200;

struct PruneOptions {
  std::optional<std::string> older_than;
  bool include_kept = false;
  bool trust_clock = false;
  bool dry_run = false;
};

// Returns the time before which ended runs are deleted, or nothing if no runs are to be deleted.
Result<std::optional<Instant>> cutoff_for(const PruneOptions& given, const fs::path& state) {
  if (!given.older_than) {
    return given.include_kept || given.trust_clock
               ? fail(Fault::invalid, "--include-kept and --trust-clock need --older-than")
               : Result<std::optional<Instant>>(std::nullopt);
  }
  const auto age = reading::parse_duration(*given.older_than);
  if (!age || *age > reading::max_duration) {
    return fail(Fault::invalid, "--older-than must be a duration such as 0s, 12h or 7d, not \"" +
                                    *given.older_than + '"');
  }
  return this_host().map([&](const Host& host) {
    const auto trust = TrustedClock(state, host.boot_id).read();
    if (trust.jump && !given.trust_clock) {
      tell("Note: " + jump_warning(trust) + ". If the clock is right, add --trust-clock.");
    }
    return std::optional((given.trust_clock ? wall_time() : trust.trusted) - *age);
  });
}

Result<std::vector<EndedFamily>> ended_families(const Invocation& call) {
  auto history = History::open(call);
  if (!history && history.error().fault == Fault::not_found) {
    return std::vector<EndedFamily>();
  }
  return history ? history->store.execute(ListEndedFamilies{}) : failure_of(history);
}

// A pruner goes on after a failure, since each removal may make the room that a later one needs.
class Pruner {
 public:
  Pruner(const Invocation& call, const PruneOptions& given, fs::path state)
      : call_(call), given_(given), state_(std::move(state)) {}

  Exit prune(const std::optional<Instant>& cutoff) && {
    auto families = ended_families(call_);
    if (!families) {
      report_failure(
          {families.error().fault,
           "all runs count as open, since the store cannot be read: " + families.error().message});
    }
    auto found = take_inventory(state_, std::move(families).value_or(std::vector<EndedFamily>()));
    for (const auto& folder : found.temporary) {
      release(folder, [&] { return remove_from_state(state_, folder.thing).map(was_removed); });
    }
    for (const auto& cache : found.caches) {
      release(cache, [&] { return remove_cache(cache.thing); });
    }
    if (cutoff) {
      std::erase_if(found.families, [&](const auto& family) {
        return family.thing.ended_at >= *cutoff ||
               (family.kind == SpaceCategory::kept_work && !given_.include_kept);
      });
      delete_families(found.families, *cutoff);
    }
    const SpaceReport report{state_, found.totals, freed_, given_.dry_run};
    present(call_, space_view(report), space_text(report));
    return exit_;
  }

 private:
  static bool was_removed(Done /*done*/) { return true; }

  template <class Thing>
  void release(const Measured<Thing>& item, const std::function<Result<bool>()>& remove) {
    const auto removed = given_.dry_run ? Result<bool>(true) : remove();
    if (!removed) {
      report_failure(removed.error());
    } else if (*removed) {
      item.add_to(freed_);
    }
  }

  // Runs leave the store before their files go, so that no `undo` or `retry` meets a half-removed
  // folder.
  void delete_families(Families families, Instant cutoff) {
    while (!families.empty()) {
      const auto batch = families.first(std::min(families.size(), families_at_once));
      families = families.subspan(batch.size());
      auto deleted = given_.dry_run ? std::set<std::string>() : forget(batch, cutoff);
      if (!deleted && deleted.error().fault == Fault::storage) {
        empty_logs(batch);
        deleted = forget(batch, cutoff);
      }
      if (!deleted) {
        report_failure(deleted.error());
        return;
      }
      for (const auto& family : batch) {
        release(family, [&] {
          return deleted->contains(family.thing.root.text) ? remove_files(family.thing) : false;
        });
      }
    }
  }

  [[nodiscard]] Result<std::set<std::string>> forget(Families families, Instant cutoff) const {
    Json body{{"endedBefore", format_instant(cutoff)}, {"includeKept", given_.include_kept}};
    for (const auto& family : families) {
      body["runs"].push_back(family.thing.root.text);
    }
    return reach_node(call_)
        .and_then([&](ApiClient node) { return node.post("/v1/prune", to_text(body)); })
        .map([](const View& answer) { return answer.at("deleted").get<std::set<std::string>>(); });
  }

  // On a full disk the store needs room even to delete, and no run depends on its logs.
  void empty_logs(Families families) const {
    for (const auto& family : families) {
      for (const auto& attempt : family.thing.attempts) {
        const AttemptFolder folder(state_, attempt);
        std::error_code ignored;
        fs::resize_file(folder.stdout_log(), 0, ignored);
        fs::resize_file(folder.stderr_log(), 0, ignored);
      }
    }
  }

  [[nodiscard]] Result<bool> remove_files(const EndedFamily& family) const {
    Result<Done> removed = Done{};
    for (const auto& attempt : family.attempts) {
      removed = removed.and_then([&](Done) { return remove_attempt(state_, attempt); });
    }
    return removed.map(was_removed);
  }

  void report_failure(const Failure& failure) {
    tell("troupe: " + failure.message);
    exit_ = Exit::unsuccessful;
  }

  const Invocation& call_;
  const PruneOptions& given_;
  fs::path state_;
  Amounts freed_;
  Exit exit_ = Exit::success;
};

Outcome prune(const Invocation& call, const PruneOptions& given) {
  return call.state().and_then([&](const fs::path& state) {
    return cutoff_for(given, state).map([&](const std::optional<Instant>& cutoff) {
      return Pruner(call, given, state).prune(cutoff);
    });
  });
}

}  // namespace

void add_prune_command(Syntax troupe) {
  auto& given = troupe.keep<PruneOptions>();
  troupe
      .command("prune", "Show what takes the space in the state folder, and free its caches",
               [&](const auto& call) { return prune(call, given); })
      .flag("--dry-run", given.dry_run, "Only show what would be freed")
      .option("--older-than", given.older_than,
              "Also delete runs that ended this long ago, such as 7d")
      .flag("--include-kept", given.include_kept,
            "Delete such runs even if their work was never applied or published")
      .flag("--trust-clock", given.trust_clock, "Count their age by a clock that has jumped ahead");
}

}  // namespace troupe::cli
