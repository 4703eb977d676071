// This file reads stored JSON by its keys, so that a later change of the types cannot change it.

#include "drivers/store/version_1.hpp"

#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::sql {
namespace {

// Version 1 stored a pull request's address alone. On each forge, that ends in its number.
std::optional<std::int64_t> pull_number_in(const Json& changes) {
  const auto url = changes.is_object() ? changes.value("pull_request", Json()) : Json();
  const auto text = url.is_string() ? url.get<std::string>() : "";
  return reading::parse_number<std::int64_t>(text.substr(text.rfind('/') + 1));
}

void watch_pull(Database& db, const RunId& run, const Json& hosted, const Json& changes) {
  if (const auto number = pull_number_in(changes)) {
    db.run(
        "INSERT INTO pull_requests (url, forge, repository, locator, number, branch, root_id, "
        "fate, opened_at, changed_at, check_at) SELECT $2, forge, repository, $3, $4, $5, id, "
        "'open', created_at, created_at, created_at FROM runs WHERE id = $1 "
        "ON CONFLICT (url) DO NOTHING",
        run, as_words(changes["pull_request"]),
        hosted.value("/repository/locator"_json_pointer, ""), *number,
        as_words(changes.value("branch", Json(""))));
  }
}

// A publication whose last step is still to come has opened its pull request already.
void convert_shipment(Database& db, const RunId& run, const Json& hosted) {
  for (const auto& row : db.run(
           "SELECT shipment FROM publications WHERE root_id = $1 AND shipment IS NOT NULL", run)) {
    const auto shipment = Json::parse(row.first<std::string>(), nullptr, false);
    watch_pull(db, run, hosted, shipment.is_object() ? shipment.value("changes", Json()) : Json());
  }
}

}  // namespace

void convert_from_version_1(Database& db) {
  for (const auto& row : db.run("SELECT id FROM runs WHERE forge IS NOT NULL ORDER BY seq")) {
    const auto run = row.first<RunId>();
    std::string spec_text;
    std::string changes;
    db.run(
          "SELECT spec, COALESCE(changes, '') FROM runs JOIN run_specs ON run_id = id "
          "WHERE id = $1",
          run)
        .at(0)
        .read(spec_text, changes);
    auto spec = Json::parse(spec_text, nullptr, false);
    if (!spec.is_object() || !spec["forge"].is_object()) {
      continue;  // The run's session will report that its settings cannot be read.
    }
    // One member held both the run's repository and its subject.
    const auto hosted = spec["forge"];
    spec.erase("forge");
    spec["hosted"] = spec["about"] = hosted;
    db.run("UPDATE run_specs SET spec = $2 WHERE run_id = $1", run, to_text(spec));
    watch_pull(db, run, hosted, Json::parse(changes, nullptr, false));
    convert_shipment(db, run, hosted);
  }
}

}  // namespace troupe::sql
