#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/exec_policy.hpp"
#include "messages/exec.hpp"

namespace troupe {

// Applies the policy to a command. It returns nothing where a person has to decide.
std::optional<ExecRuling> rule_on(const std::vector<std::string>& argv, const ExecPolicy& policy);

ExecOutcome conclude_exec(const ExecReceipt& receipt, const Evidence& evidence);

}  // namespace troupe
