#pragma once

#include "app/api/view.hpp"
#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

// How the control API puts an answer or a failure into HTTP, and how a client takes it out.
namespace troupe {

View error_view(const Failure& failure);

http::Response json_response(const View& view, unsigned status = 200);
http::Response error_response(const Failure& failure);

Result<View> read_response(const http::Response& response);

}  // namespace troupe
