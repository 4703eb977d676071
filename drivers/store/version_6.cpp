#include "drivers/store/version_6.hpp"

#include "drivers/store/codecs.hpp"
#include "messages/run_spec.hpp"

namespace troupe::sql {
namespace {

void add_titles(Database& db) {
  std::int64_t seq = 0;
  const auto next_batch = [&] {
    return db.run(
        "SELECT seq, spec FROM runs JOIN run_specs ON run_id = id "
        "WHERE seq > $1 AND source <> 'loop' ORDER BY seq LIMIT 500",
        seq);
  };
  for (auto rows = next_batch(); !rows.empty(); rows = next_batch()) {
    for (const auto& row : rows) {
      std::string spec;
      row.read(seq, spec);
      db.run("UPDATE runs SET title = $2 WHERE seq = $1", seq,
             title_of(decode<RunSpec>(spec).value_or(RunSpec{})));
    }
  }
}

}  // namespace

void convert_from_version_6(Database& db) {
  add_titles(db);
  // A subject is a repository's name, perhaps followed by # and a number.
  db.run(
      "UPDATE deliveries SET repository = CASE WHEN subject LIKE '%#%' "
      "THEN RTRIM(RTRIM(subject, '0123456789'), '#') ELSE subject END WHERE subject <> ''");
  db.run(
      "INSERT INTO repositories SELECT forge, repository FROM runs WHERE forge IS NOT NULL "
      "UNION SELECT forge, repository FROM deliveries WHERE repository IS NOT NULL");
}

}  // namespace troupe::sql
