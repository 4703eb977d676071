#include "config/named_paths.hpp"

#include "config/placeholders.hpp"

namespace troupe::reading {
namespace {

// A bare name is looked for on PATH.
void note_executable(const std::string& executable, Config& config) {
  if (executable.find('/') != std::string::npos) {
    config.named_paths.insert((config.root / executable).lexically_normal());
  }
}

// The command runs outside the sandbox, so no job may change it, or a script that it is given.
void note_secret_command(const SecretRef& command, Config& config) {
  note_executable(command.name, config);
  for (const auto& argument : command.arguments) {
    const auto file = (command.cwd / argument).lexically_normal();
    if (std::error_code absent; std::filesystem::is_regular_file(file, absent)) {
      config.named_paths.insert(file);
    }
  }
}

void note_secret(const std::optional<SecretRef>& secret, Config& config) {
  if (!secret) {
    return;
  }
  config.secrets.push_back(*secret);
  if (secret->source == SecretRef::Source::file) {
    config.secret_files.insert(secret->name);
    config.named_paths.insert(secret->name);
  } else if (secret->source == SecretRef::Source::command) {
    note_secret_command(*secret, config);
  }
}

void note_secrets(const NamedValues& values, Config& config) {
  for (const auto& [name, secret] : secrets_among(values)) {
    note_secret(secret, config);
  }
}

void note_run(const RunSpec& spec, Config& config) {
  note_executable(spec.executable.value_or(""), config);
  if (spec.skills_dir) {
    config.named_paths.insert(*spec.skills_dir);
  }
  config.named_paths.insert(spec.extensions.begin(), spec.extensions.end());
  for (const auto& mount : spec.mounts) {
    config.named_paths.insert(mount.path);
  }
  note_secrets(spec.setup.value_or(SetupSettings{}).env, config);
  note_secrets(spec.env, config);
  for (const auto& [name, server] : spec.mcp) {
    note_executable(server.command, config);
    note_secrets(server.env, config);
    note_secrets(server.headers, config);
  }
}

void note_drivers(Config& config) {
  // The registry is protected even if it does not exist, so that a job cannot add one.
  config.named_paths.insert(config.root / local_registry);
  for (const auto& [id, driver] : config.drivers.drivers) {
    if (driver.file) {
      config.named_paths.insert(*driver.file);
    }
    if (driver.manifest && !has_placeholder(driver.manifest->executable)) {
      note_executable(driver.manifest->executable, config);
    }
  }
}

// `troupe certs` leaves the keys of the authority and of other nodes beside this node's.
void note_cluster(const Cluster& cluster, Config& config) {
  note_secret(cluster.database, config);
  if (const auto& tls = cluster.tls) {
    config.named_paths.insert({tls->ca, tls->cert});
    note_secret(SecretRef{SecretRef::Source::file, tls->key}, config);
    std::error_code unreadable;
    for (const auto& file :
         std::filesystem::directory_iterator(tls->ca.parent_path(), unreadable)) {
      if (file.path().extension() == ".key") {
        note_secret(SecretRef{SecretRef::Source::file, file.path()}, config);
      }
    }
  }
}

}  // namespace

void note_named_paths(Config& config) {
  if (config.file) {
    config.named_paths.insert(*config.file);
  }
  note_drivers(config);
  note_run(config.defaults, config);
  for (const auto& trigger : config.triggers) {
    note_run(trigger.run, config);
    if (const auto* webhook = std::get_if<WebhookRule>(&trigger.on)) {
      note_secret(webhook->token, config);
    }
  }
  for (const auto& [id, prompt] : config.loop.prompts) {
    note_executable(prompt.executable.value_or(""), config);
  }
  for (const auto& [name, provider] : config.providers) {
    note_secret(provider.key, config);
    note_secrets(provider.headers, config);
  }
  if (config.cluster) {
    note_cluster(*config.cluster, config);
  }
  if (config.notify) {
    note_secret(config.notify->url, config);
  }
  for (const auto& [kind, forge] : config.forges) {
    note_secret(forge.token, config);
    note_secret(forge.secret, config);
    note_secret(forge.signing_key, config);
    if (forge.oauth) {
      note_secret(forge.oauth->secret, config);
    }
    if (forge.app) {
      note_secret(forge.app->key, config);
    }
  }
}

}  // namespace troupe::reading
