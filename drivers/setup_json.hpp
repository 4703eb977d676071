#pragma once

#include "drivers/json.hpp"
#include "drivers/network_json.hpp"
#include "messages/checks.hpp"
#include "messages/setup.hpp"

// Both the store and an attempt's folder hold these records.
namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SetupRecord, state, rerun, command, message, log,
                                                dropped, hosts, refused_hosts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CheckedChange, has_tests, has_other_files,
                                                has_merge, deleted_tests, check_files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CheckRun, command, change, is_remembered)

}  // namespace troupe
