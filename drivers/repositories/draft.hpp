#pragma once

#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/workspace/records.hpp"
#include "drivers/workspace/remarks.hpp"

namespace troupe::repositories {

// A Draft is the state that the steps of one proposal share, including their remarks.
struct Draft {
  const ProposalRequest& order;
  Git git;
  CheckoutRecord record;
  layers::LayerFolder layer;
  layers::Findings findings;

  Paths withheld;
  Paths lfs_objects;  // New commits point to these LFS objects.
  layers::Remarks remarks;
  bool is_unfinished = false;  // Unfinished work is published only if a person asks for that.

  void note_unresolved(const std::string& path) {
    note_unfinished("The job left a conflict unresolved in " + path + '.');
  }

  void note_unfinished(const std::string& why) {
    is_unfinished = true;
    remarks.say(why);
  }
};

}  // namespace troupe::repositories
