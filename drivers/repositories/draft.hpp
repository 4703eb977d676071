#pragma once

#include "drivers/repositories/note.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/workspace/records.hpp"
#include "drivers/workspace/remarks.hpp"

namespace troupe::repositories {

// What the steps of one proposal work on, and what they have to tell.
struct Draft {
  const ProposalOrder& order;
  Git git;
  Note note;
  layers::LayerFolder layer;
  layers::Findings findings;

  Paths withheld;
  Paths lfs_objects;  // Those that new commits point to.
  layers::Remarks remarks;
  bool is_unfinished = false;  // Only a person's wish publishes it.

  void note_unresolved(const std::string& path) {
    note_unfinished("The job left a conflict unresolved in " + path + '.');
  }

  void note_unfinished(const std::string& why) {
    is_unfinished = true;
    remarks.say(why);
  }
};

}  // namespace troupe::repositories
