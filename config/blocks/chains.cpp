// This file reads `chain` and `dispatch`, which limit what agents may start.

#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "messages/outbox.hpp"

namespace troupe::reading {
namespace {

constexpr int max_depth = 20;
constexpr int max_per_hour = 10'000;

}  // namespace

void read_chain(const Value& block, Config& config) {
  read_fields(block, [&](Fields& fields) {
    assign(config.chain.max_per_run, as_int(fields["maxPerRun"], 0, max_outbox_files));
    assign(config.chain.max_depth, as_int(fields["maxDepth"], 0, max_depth));
  });
}

void read_dispatch(const Value& block, Config& config) {
  read_fields(block, [&](Fields& fields) {
    for (const auto& root : fields["roots"].items()) {
      assign(config.dispatch.roots.emplace_back(),
             as_folder(root.required("give a folder or remove it"), config.root));
    }
    assign(config.dispatch.per_hour, as_int(fields["perHour"], 0, max_per_hour));
  });
}

}  // namespace troupe::reading
