#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/loop.hpp"
#include "messages/outcome.hpp"

// These types let an attempt go on where an earlier one stopped, and let people speak to it.
namespace troupe {

constexpr std::size_t max_message_bytes = 64UL << 10;

// A run's messages are numbered from 1, without gaps. A continuation takes them over.
struct Message {
  int number = 0;
  std::string text;
  // The text is a forge's comment as JSON. It reaches the job as a file, and never in a prompt.
  bool is_comment = false;
};

// The files of that attempt's outbox whose names begin so have yet to take effect.
struct PendingFiles {
  AttemptId attempt;
  std::string prefix;
};

struct PublishedWork {
  std::string branch;
  bool is_draft = false;
};

// EarlierWork is what an attempt takes over from the run that it continues, or from its own last
// attempt.
struct EarlierWork {
  AttemptId attempt;  // The conversation is this attempt's.
  RunId root;         // On a hosted repository, the files lie on this family's checkout.
  std::string node;
  Verdict end;
  std::optional<LoopRecord> held_back;  // This says why the work was not let through.
  std::vector<PendingFiles> pending;
  std::optional<AttemptId> files;  // This is empty once the changes are applied or published.
  std::optional<PublishedWork> published;
};

// A Briefing records what an attempt was told at its launch.
struct Briefing {
  int messages = 0;      // The prompt or the conversation has the messages up to this number.
  bool resumes = false;  // The agent was given an earlier conversation.
  std::string note;      // This says why an earlier conversation was not given.
};

}  // namespace troupe
