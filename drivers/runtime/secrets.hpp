#pragma once

#include <string>

#include <tl/expected.hpp>

#include "messages/run_spec.hpp"

namespace troupe {

// The error says where the secret was looked for.
tl::expected<std::string, std::string> read_secret(const SecretRef& secret);

}  // namespace troupe
