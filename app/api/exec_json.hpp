#pragma once

#include "app/api/exec_client.hpp"
#include "app/api/view.hpp"
#include "messages/exec.hpp"

namespace troupe {

View capabilities_view();
View receipt_view(const ExecReceipt& receipt);
ExecReceipt read_receipt(const View& view);

// These write and read the `exec.finished` event.
View finished_view(const ExecReceipt& receipt, ExecOutput output);
ExecResult read_finished(View event);

// Returns what `troupe exec --json` prints.
View result_view(ExecResult result);

}  // namespace troupe
