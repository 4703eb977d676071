#include "app/api/diff_json.hpp"

#include "app/api/shape.hpp"
#include "app/api/stream_json.hpp"

namespace troupe {
namespace {

constexpr auto changed_file_shape = [](auto& json, auto& file) {
  json("path", file.path);
  json("status", file.status);
  json("movedFrom", file.moved_from);
  json("withheld", file.withheld);
  json("cursor", file.cursor);
};

constexpr auto changed_files_shape = [](auto& json, auto& changed) {
  json("final", changed.final);
  json("files", changed.files, changed_file_shape);
};

// The patches are added apart, since one that is not UTF-8 has another key.
constexpr auto diff_shape = [](auto& json, auto& page) {
  json("final", page.final);
  json("total", page.total);
  json("files", page.files, changed_file_shape);
  json("next", page.next);
  json("otherCommits", page.other_commits);
};

}  // namespace

View changed_files_view(const FileList& changed) {
  return shapes::write(changed, changed_files_shape);
}

FileList read_changed_files(const View& view) {
  return shapes::read<FileList>(view, changed_files_shape);
}

View diff_view(const DiffPage& page) {
  auto view = shapes::write(page, diff_shape);
  for (std::size_t at = 0; at < page.files.size(); ++at) {
    put_stream(view["files"][at], "patch", page.files[at].patch);
  }
  return view;
}

DiffPage read_diff(View view) {
  auto page = shapes::read<DiffPage>(view, diff_shape);
  for (std::size_t at = 0; at < page.files.size(); ++at) {
    auto& file = view["files"][at];
    const auto* key = file.contains("patch") ? "patch" : "patchBase64";
    if (lenient::member(file, key).is_string()) {
      page.files[at].patch = take_stream(file, "patch");
    }
  }
  return page;
}

}  // namespace troupe
