#include "config/registry.hpp"

#include <initializer_list>
#include <set>
#include <utility>

#include "config/blocks/settings.hpp"
#include "config/document/document.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"
#include "messages/failure.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;
using namespace reading;

DriverRegistry builtin_drivers() {
  const std::initializer_list<std::pair<std::string, std::string>> sources{
#include "builtin_manifests.inc"
  };
  DriverRegistry registry;
  for (const auto& [id, text] : sources) {
    registry.drivers[id].manifest = parse_manifest(text, "built-in " + id);
  }
  return registry;
}

Names ids_in(const DriverRegistry& registry) {
  Names ids;
  for (const auto& [id, driver] : registry.drivers) {
    ids.push_back(id);
  }
  return ids;
}

// A mismatched id is a problem of the entry, but it is kept with the driver so that the other
// drivers can still be listed.
Loaded<Manifest> load_entry(const fs::path& manifest_file, const std::string& id, Problem entry) {
  auto manifest = load_manifest(manifest_file);
  if (!manifest || manifest->id == id) {
    return manifest;
  }
  entry.message = "the entry's id is " + quote(id) + ", but " + manifest_file.string() + " says " +
                  quote(manifest->id) + "; make them the same";
  return tl::make_unexpected(Problems{std::move(entry)});
}

void read_entry(Fields& entry, const fs::path& file, std::set<std::string>& seen,
                DriverRegistry& registry) {
  const auto id = as_id(entry["id"].required("name the driver"));
  const auto path = as_path(entry["path"], file.parent_path());
  const bool disabled = as_one_of(entry["status"], {"available", "disabled"}) == "disabled";
  // ProcessForge marks its own drivers with this key. Only the path counts here.
  as_flag(entry["builtin"]);
  if (!id) {
    return;
  }
  if (!seen.insert(*id).second) {
    entry["id"].reject("is " + quote(*id) + ", a duplicate of an earlier entry; keep only one");
    return;
  }
  const bool is_builtin = registry.drivers.contains(*id);
  if (path) {
    registry.drivers[*id] = {
        .file = path,
        .replaces_builtin = is_builtin,
        .disabled = disabled,
        .manifest = load_entry(*path, *id, {.file = file, .line = entry["id"].line()})};
  } else if (is_builtin) {
    registry.drivers[*id].disabled = disabled;
  } else if (!entry["path"]) {
    entry["path"].reject("is missing, and " + quote(*id) + " is not built in; give its manifest");
  }
}

void read_registry(Fields& top, const fs::path& file, DriverRegistry& registry) {
  check_schema_version(top["schema_version"]);
  std::set<std::string> seen;
  for (const auto& item : top["runtime_drivers"].items()) {
    read_fields(item.required("write an entry with id and path"),
                [&](Fields& entry) { read_entry(entry, file, seen, registry); });
  }
}

bool is_path(const fs::path& name) {
  const auto extension = name.extension();
  return name.has_parent_path() || extension == ".yaml" || extension == ".yml" ||
         extension == ".json";
}

}  // namespace

tl::expected<const Manifest*, std::string> DriverRegistry::resolve(const std::string& id) const {
  const auto found = drivers.find(id);
  if (found == drivers.end()) {
    return tl::make_unexpected("the driver " + quote(id) + " is unknown; " +
                               suggest(id, ids_in(*this)));
  }
  const auto& driver = found->second;
  if (driver.disabled) {
    return tl::make_unexpected("the driver " + quote(id) + " is disabled in " +
                               std::string(local_registry));
  }
  if (!driver.manifest) {
    return tl::make_unexpected("the driver " + quote(id) +
                               " is broken: " + describe({driver.manifest.error().front()}));
  }
  return &*driver.manifest;
}

Loaded<DriverRegistry> load_registry(const fs::path& project_root) {
  auto registry = builtin_drivers();
  const auto file = project_root / local_registry;
  Report report(file);
  if (const auto document = is_present(file) ? load_document(file, report) : nullptr) {
    read_fields(Value(*document, report), [&](Fields& top) { read_registry(top, file, registry); });
  }
  return report.result(std::move(registry));
}

Loaded<Manifest> load_driver(const fs::path& project_root, const std::string& id_or_path) {
  const auto registry = load_registry(project_root);
  const bool is_registered = registry && registry->drivers.contains(id_or_path);
  if (!is_registered && is_path(id_or_path)) {
    return load_manifest(is_present(id_or_path) ? fs::path(id_or_path) : project_root / id_or_path);
  }
  if (!registry) {
    return failure_of(registry);
  }
  if (is_registered && !registry->drivers.at(id_or_path).disabled) {
    return registry->drivers.at(id_or_path).manifest;
  }
  return tl::make_unexpected(Problems{{.message = registry->resolve(id_or_path).error()}});
}

}  // namespace troupe
