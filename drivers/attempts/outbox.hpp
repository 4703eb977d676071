#pragma once

#include <string>

#include "drivers/state/attempt_folder.hpp"
#include "messages/failure.hpp"
#include "messages/outbox.hpp"

// Reads the outbox and the report of a job that has ended. The job made these files, so none is
// read through a link, waited for, or read past a limit. A failure is the machine's, and worth
// another try.
namespace troupe {

bool is_outbox_empty(const AttemptFolder& attempt);

Result<Outbox> read_outbox(const AttemptFolder& attempt, const AttemptFolder& first);

// Reads the last 1 MiB of the report, where a verdict stands. A missing report reads as empty.
Result<std::string> read_report_end(const AttemptFolder& attempt);

// Reads the files alone, and not which flows were open.
Result<Outbox> read_outbox_files(const AttemptFolder& attempt);

}  // namespace troupe
