#pragma once

#include <string>

#include "app/api/view.hpp"
#include "drivers/attempts/logs.hpp"

// A program's output in JSON: text under NAME where it is UTF-8, and otherwise under NAMEBase64.
namespace troupe {

void put_stream(View& view, const std::string& name, std::string bytes);
std::string take_stream(View& view, const std::string& name);

// The answer to GET /v1/runs/ID/log.
View log_view(LogPiece piece);
LogPiece read_log_piece(View view);

}  // namespace troupe
