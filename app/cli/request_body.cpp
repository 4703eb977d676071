#include "app/cli/request_body.hpp"

#include <nlohmann/json.hpp>

namespace troupe::cli {

Result<std::string> exact_text(const nlohmann::json& body) try {
  return body.dump();
} catch (const nlohmann::json::type_error&) {
  return fail(Fault::invalid, "an argument, or the folder's name, is not UTF-8");
}

std::filesystem::path program_from_here(const std::string& program) {
  return program.find('/') == std::string::npos ? std::filesystem::path(program)
                                                : std::filesystem::absolute(program);
}

}  // namespace troupe::cli
