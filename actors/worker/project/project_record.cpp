#include "actors/worker/project/project_record.hpp"

#include "drivers/posix/files.hpp"
#include "drivers/setup_json.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ProjectRecord, setup, shared_build, own_build,
                                                builds, check, remember_in, has_check, is_on_draft)

ProjectRecord read_project_record(const AttemptFolder& attempt) {
  const auto text = read_regular_file(attempt.project(), SIZE_MAX);
  return (text ? from_text<ProjectRecord>(*text) : std::nullopt).value_or(ProjectRecord{});
}

Result<Done> write_project_record(const AttemptFolder& attempt, const ProjectRecord& record) {
  return replace_file(attempt.project(), to_text(Json(record)));
}

Result<Done> replace_file(const std::filesystem::path& file, const std::string& text) {
  const auto draft = file.native() + ".new";
  return write_file(draft, text).and_then([&](Done) {
    return ::rename(draft.c_str(), file.c_str()) == 0 ? Result<Done>()
                                                      : system_failure("write " + file.string());
  });
}

}  // namespace troupe
