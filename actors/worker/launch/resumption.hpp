#pragma once

#include <string>

#include "drivers/agents/launch_context.hpp"

// These functions let an attempt go on with earlier work: its files, conversation and outbox.
namespace troupe {

// Sets the context's base, and loads the conversation that the agent goes on with.
Checked<Done> add_earlier_work(LaunchContext& context);

// Returns the prompt of an attempt whose task has this text.
std::string prompt_after_earlier_work(const LaunchContext& context, const std::string& task);

// Adds the files that tell the job of the earlier work, and those of its outbox that still count.
void plan_earlier_files(const LaunchContext& context, const std::string& task,
                        AttemptFiles& attempt_files);

bool has_inbox(const LaunchContext& context);

}  // namespace troupe
