#pragma once

#include "app/api/view.hpp"
#include "drivers/attempts/transcript.hpp"

// This is the answer to GET /v1/runs/ID/transcript.
namespace troupe {

View step_view(const ActivityEntry& step);
View transcript_view(const Transcript& transcript);
Transcript read_transcript_page(const View& view);

}  // namespace troupe
