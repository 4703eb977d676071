#include "drivers/workspace/credentials.hpp"

#include <algorithm>
#include <array>

#include <fnmatch.h>

namespace troupe::layers {
namespace {

// Each pattern is matched against the last one or two components of a path.
constexpr auto credential_names = std::to_array<const char*>(
    {// These files hold variables.
     ".env", ".env.*", "*.env", ".envrc", ".dev.vars", ".secrets", "*.tfvars", "*.tfvars.json",
     "*.tfstate", "*.tfstate.backup",
     // These belong to package managers.
     ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", "pip.conf", ".condarc", "auth.json",
     "auth.toml", "credentials.toml", ".gem/credentials", ".m2/settings.xml", ".bundle/config",
     // These hold the logins of services.
     ".netrc", "_netrc", ".git-credentials", ".pgpass", ".my.cnf", ".htpasswd", ".vault-token",
     ".s3cfg", ".boto", ".dockercfg", ".docker/config.json", ".kube/config", "kubeconfig",
     ".aws/credentials", "credentials.json", ".credentials.json", "client_secret*.json",
     "service-account*.json", "secrets.toml", "secrets.json", "secrets.y*ml",
     // These are keys.
     "id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "*.key", "*.pem",
     "*.ppk", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore"});

constexpr auto sample_names = std::to_array<const char*>(
    {"*example*", "*sample*", "*template*", "*.tmpl", "*.tpl", "*.dist", "*.defaults"});

bool has_name_like(const auto& patterns, const std::string& path) {
  const auto name = leaf_of(path);
  const auto with_folder = child_of(leaf_of(parent_of(path)), name);
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    const auto& subject = pattern.find('/') == std::string_view::npos ? name : with_folder;
    return ::fnmatch(pattern.begin(), subject.c_str(), FNM_CASEFOLD) == 0;
  });
}

}  // namespace

bool holds_any(std::string_view bytes, const std::vector<std::string>& secrets) {
  constexpr std::size_t min_size = 16;
  return std::ranges::any_of(secrets, [&](const auto& secret) {
    return secret.size() >= min_size && bytes.find(secret) != std::string::npos;
  });
}

// Source code and documents quote PEM headers too, but seldom begin with one.
Scan scan_of(std::string_view bytes) {
  const auto has = [&](std::string_view part) { return bytes.find(part) != std::string::npos; };
  const bool is_armoured = bytes.starts_with("-----BEGIN ");
  if (has(" PRIVATE KEY-----") || has(" PRIVATE KEY BLOCK-----")) {
    return is_armoured || (bytes.starts_with('{') && has("\"private_key\"")) ? Scan::private_key
                                                                             : Scan::plain;
  }
  return has("-----BEGIN CERTIFICATE") || has(" PUBLIC KEY") ? Scan::certificates : Scan::plain;
}

bool is_credential_file(const std::string& path, Scan scan) {
  if (scan == Scan::certificates && (path.ends_with(".pem") || path.ends_with(".key"))) {
    return false;
  }
  return scan == Scan::private_key ||
         (has_name_like(credential_names, path) && !has_name_like(sample_names, path));
}

}  // namespace troupe::layers
