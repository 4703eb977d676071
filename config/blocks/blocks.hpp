#pragma once

#include "config/config.hpp"
#include "config/document/value.hpp"

// These functions read the larger blocks of troupe.yaml. Each fills its part of the config, and may
// use the parts that are declared above it.
namespace troupe::reading {

void read_providers(const Value& block, Config& config);
void read_budgets(const Value& block, Config& config);
void read_forges(const Value& block, Config& config);
void read_exec(const Value& block, Config& config);

// Reads `listen`, `logFormat` and `notify`.
void read_monitoring(Fields& top, Config& config);

// Reads `web`, and gives `listen` the default that follows from it.
void read_web(Fields& top, Config& config);

std::optional<ListenAddress> as_address(const Value& value);

void read_cluster(const Value& block, Config& config);

// Adds something on which all nodes of a cluster should agree to the config's checksum.
void note_rules(const Value& rules, Config& config);

// Reports a declared kind that no rule matches, since it would let the run past the gate.
void check_declared_kinds(const Value& where, const RunSpec& spec, const Config& config);

// Reports a run whose spending could not be held to its own cap, or to the budgets.
void check_cost_cap(const Value& cap, const RunSpec& spec, const Config& config);

// Reads `defaults` and `triggers`. The problems of a separate triggers file are added to the
// report.
void read_triggers(Fields& top, Config& config, Report& report);

// Reports a model without a price, if the defaults or the budgets put a cap on every run of it.
void check_model_price(const Value& value, const ModelRef& model, const Config& config);

void read_chain(const Value& block, Config& config);
void read_dispatch(const Value& block, Config& config);

// The problems of the prompts' files are added to the report.
void read_loop(const Value& block, Config& config, Report& report);

}  // namespace troupe::reading
