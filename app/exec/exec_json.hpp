#pragma once

#include "app/exec/exec_client.hpp"
#include "app/views/view.hpp"
#include "messages/exec.hpp"

namespace troupe {

View capabilities_view();
View receipt_view(const ExecReceipt& receipt);

// The `exec.finished` event, and what a client makes of it.
View finished_view(const ExecReceipt& receipt, ExecOutput output);
ExecResult read_finished(View event);

// What `troupe exec --json` prints.
View result_view(ExecResult result);

}  // namespace troupe
