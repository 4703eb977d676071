#include "app/cli/request_body.hpp"

#include <nlohmann/json.hpp>

namespace troupe::cli {

Result<std::string> exact_text(const nlohmann::json& body) try {
  return body.dump();
} catch (const nlohmann::json::type_error&) {
  return fail(Fault::invalid, "an argument, or the folder's name, is not UTF-8");
}

Result<std::filesystem::path> folder_for_node(const Invocation& call,
                                              const std::optional<std::string>& folder) {
  if (call.remote && !folder.value_or("").starts_with('/')) {
    return fail(Fault::invalid,
                "the node at " + call.remote->url +
                    " cannot see this machine's folders; give as FOLDER an absolute path on the "
                    "node's machine" +
                    (call.command == "dispatch" ? "" : ", or use --repo OWNER/NAME"));
  }
  return std::filesystem::current_path() / folder.value_or(".");
}

Result<std::filesystem::path> program_for_node(const Invocation& call, const std::string& program) {
  if (program.starts_with('/') || program.find('/') == std::string::npos) {
    return program;
  }
  if (call.remote) {
    return fail(
        Fault::invalid,
        "--executable must be a name, or an absolute path on the machine of " + call.remote->url);
  }
  return std::filesystem::absolute(program);
}

}  // namespace troupe::cli
