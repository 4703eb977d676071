#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/api/view.hpp"
#include "messages/access.hpp"

// What the API tells about tokens, sign-in links and sessions.
namespace troupe {

View token_view(const Credential& token);
View tokens_view(const std::vector<Credential>& tokens);
std::vector<Credential> read_tokens(const View& view);

View session_view(const std::optional<Caller>& caller, const std::optional<ForgeName>& login);

// One node tells another in this form for whom it passes a request on.
std::string caller_text(const Caller& caller);
Caller read_caller(const std::string& text);

}  // namespace troupe
