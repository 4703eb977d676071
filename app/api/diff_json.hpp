#pragma once

#include "app/api/view.hpp"
#include "drivers/workspace/diff_pages.hpp"

namespace troupe {

// This is the answer to GET /v1/runs/ID/files.
View changed_files_view(const FileList& changed);
FileList read_changed_files(const View& view);

// This is the answer to GET /v1/runs/ID/diff.
View diff_view(const DiffPage& page);
DiffPage read_diff(View view);

}  // namespace troupe
