#pragma once

#include <string>

#include "drivers/state/attempt_folder.hpp"
#include "messages/failure.hpp"
#include "messages/outbox.hpp"

// What a job that has ended has to say. It made these files, so none is read through a link, waited
// for, or read past a limit. A failure is the machine's, and worth another try.
namespace troupe {

bool is_outbox_empty(const AttemptFolder& attempt);

Result<Outbox> read_outbox(const AttemptFolder& attempt, const AttemptFolder& first);

// The last mebibyte, where a verdict is. Empty if there is no report.
Result<std::string> read_report_end(const AttemptFolder& attempt);

}  // namespace troupe
