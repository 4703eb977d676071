#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/exec_policy.hpp"
#include "messages/exec.hpp"

namespace troupe {

// None where the config leaves the decision to a person.
std::optional<ExecRuling> rule_on(const std::vector<std::string>& argv, const ExecPolicy& policy);

ExecOutcome conclude_exec(const ExecReceipt& receipt, const Evidence& evidence);

}  // namespace troupe
