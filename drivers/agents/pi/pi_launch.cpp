#include "drivers/agents/pi/pi_launch.hpp"

#include <set>
#include <system_error>

#include <fmt/core.h>

#include "drivers/json.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

const char* pi_api(ModelApi api) {
  switch (api) {
    case ModelApi::openai_responses: return "openai-responses";
    case ModelApi::anthropic_messages: return "anthropic-messages";
    case ModelApi::openai_chat: break;
  }
  return "openai-completions";
}

// Anthropic's client adds the /v1 that OpenAI's expects to be given.
std::string base_url(const Provider& provider) {
  std::string url = provider.url;
  url.erase(url.find_last_not_of('/') + 1);
  constexpr std::string_view version = "/v1";
  if (provider.api == ModelApi::anthropic_messages && url.ends_with(version)) {
    url.resize(url.size() - version.size());
  }
  return url;
}

// The file names the key's variable, and never holds the key.
std::string models_json(const ModelAccess& access) {
  Json provider{{"baseUrl", base_url(access.provider)},
                {"apiKey", std::string("$") + provider_key_variable}};
  if (!access.provider.builtin) {
    provider["api"] = pi_api(access.provider.api);
    provider["models"][0]["id"] = access.model.name;
  }
  return to_text(Json{{"providers", {{access.model.provider, provider}}}}, 2) + '\n';
}

bool is_extension(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return fs::exists(path / "index.ts", ignored) || fs::exists(path / "index.js", ignored) ||
           fs::exists(path / "package.json", ignored);
  }
  return fs::is_regular_file(path, ignored) &&
         (path.extension() == ".ts" || path.extension() == ".js");
}

// What pi itself would find in a folder of extensions.
void add_extensions_in(const fs::path& folder, std::set<fs::path>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_extension(entry->path())) {
      found.insert(entry->path());
    }
  }
}

Checked<std::set<fs::path>> find_extensions(const Briefing& briefing) {
  std::set<fs::path> found;
  add_extensions_in(briefing.workspace / ".pi" / "extensions", found);
  const auto& spec = briefing.job.spec;
  if (!spec.packages) {
    return found;
  }
  for (const auto& path : spec.extensions) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) {
      return refuse(Reason::extension_not_found,
                    fmt::format("the extension {} does not exist", path.string()));
    }
    if (fs::is_directory(path, ignored) && !is_extension(path)) {
      add_extensions_in(path, found);
    } else {
      found.insert(path);
    }
  }
  return found;
}

}  // namespace

Checked<Done> prepare_pi(const Briefing& briefing, const std::optional<ModelAccess>& access,
                         WorkerCommand& command, Material& material) {
  const auto extensions = find_extensions(briefing);
  if (!extensions) {
    return failure_of(extensions);
  }
  const auto agent_dir = briefing.folder.home() / ".pi" / "agent";
  material.folders.insert(material.folders.end(), {agent_dir.parent_path(), agent_dir});
  command.env["PI_CODING_AGENT_DIR"] = agent_dir;

  auto& argv = command.argv;
  if (access) {
    material.files[agent_dir / "models.json"] = models_json(*access);
    argv.insert(argv.end(), {"--provider", access->model.provider});
  }
  argv.insert(argv.end(), {"--append-system-prompt", briefing.folder.instructions()});
  for (const auto& extension : *extensions) {
    argv.insert(argv.end(), {"--extension", extension});
  }
  return Done{};
}

}  // namespace troupe
