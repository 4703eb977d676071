// This file has the commands `backup` and `restore`.

#include <fmt/format.h>

#include "actors/store/transactions.hpp"
#include "app/api/delivery_json.hpp"
#include "app/api/run_json.hpp"
#include "app/cli/command_groups.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/delivery_text.hpp"
#include "app/cli/text/run_table.hpp"
#include "app/node/state_folder.hpp"
#include "drivers/json.hpp"
#include "drivers/store/backup.hpp"

namespace troupe::cli {
namespace {

Outcome write_backup(const Invocation& call, const std::string& file) {
  const auto config = call.config();
  const auto ready = config ? prepare_state_folder(config->state) : failure_of(config);
  const auto runs = ready ? back_up(*config, file) : failure_of(ready);
  return runs.map([&](std::int64_t count) {
    return present(call, {{"file", file}, {"runs", count}},
                   fmt::format("Wrote the store, with {} runs, to {}.", count, file));
  });
}

std::string restored_text(const Restored& restored) {
  auto text = fmt::format("Restored the store as it was at {}. It is paused.\n",
                          format_instant(restored.backed_up_at));
  if (!restored.roots.empty()) {
    text +=
        "\nThese runs were under way, and may have been finished since. None goes on unless you "
        "use `troupe retry`, or `troupe apply` for its changes.\n\n" +
        runs_text(restored.roots, terminal_width()) + '\n';
  }
  if (!restored.deliveries.empty()) {
    text += "\nThese events were waiting for a decision.\n\n" +
            deliveries_text(restored.deliveries, terminal_width()) + '\n';
  }
  if (!restored.tokens.empty()) {
    text += fmt::format("\nThese tokens are revoked, and have to be made anew: {}.\n",
                        fmt::join(restored.tokens, ", "));
  }
  return text +
         "\nStart the node. An event from before now gets a run that is refused, and that you can "
         "retry.\nCheck `troupe runs --search restored`, and then use `troupe resume`.";
}

Outcome restore(const Invocation& call, const std::string& file) {
  const auto config = call.config();
  const auto ready = config ? prepare_state_folder(config->state) : failure_of(config);
  const auto lock = ready ? try_lock_state(config->state) : failure_of(ready);
  if (!lock || !*lock) {
    return lock ? fail(Fault::conflict, "stop the node first") : failure_of(lock);
  }
  Restored restored;
  const auto amend = [&](Transaction& tx) { restored = perform(tx, MarkRestored{}).value(); };
  return restore_backup(*config, file, amend).map([&](Done) {
    return present(call,
                   {{"backedUpAt", format_instant(restored.backed_up_at)},
                    {"runs", runs_view(restored.roots, config->state)},
                    {"deliveries", deliveries_view(restored.deliveries)},
                    {"revokedTokens", restored.tokens}},
                   restored_text(restored));
  });
}

}  // namespace

void add_backup_commands(Syntax troupe) {
  auto& file = troupe.keep<std::string>();
  troupe
      .command("backup", "Write the store to a file, also while the node is running",
               [&](const auto& call) { return write_backup(call, file); })
      .option("FILE", file, "A file that does not exist yet")
      .takes(usage::Takes::file)
      .required();
  troupe
      .command("restore", "Fill an empty store from a backup, and pause it",
               [&](const auto& call) { return restore(call, file); })
      .option("FILE", file, "A file that `troupe backup` wrote")
      .takes(usage::Takes::file)
      .required();
}

}  // namespace troupe::cli
