#include <algorithm>
#include <utility>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/text.hpp"
#include "drivers/forges/azure/work_items.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::azure {
namespace {

// The API's definition calls the field `id`, and its examples call it `commentId`.
std::string comment_id(const Field& comment) {
  return (comment["id"] ? comment["id"] : comment["commentId"]).id();
}

Comment read_work_item_comment(const Field& comment) {
  const auto text = comment["text"].text_or_empty();
  const bool is_markdown = comment["format"].text_or_empty() == "markdown";
  return {comment_id(comment), read_person(comment["createdBy"]).value_or(Person{}),
          from_azure(is_markdown ? text : html_to_markdown(text)),
          comment["createdDate"].text_or_empty()};
}

ForgeResult<std::string> write_work_item_comment(const Project& project, std::string method,
                                                 const std::string& path, const std::string& text) {
  return project.main.ask({std::move(method), path + "?format=markdown&api-version=7.1-preview.4",
                           to_text(Json{{"text", to_azure(text)}})},
                          comment_id);
}

}  // namespace

ForgeResult<std::vector<Comment>> work_item_comments(const Project& project,
                                                     const Subject& subject) {
  std::vector<Comment> comments;
  const auto collect = [&](const Field& page) {
    for (const auto& comment : page["comments"].items()) {
      if (comments.size() < max_thread) {
        comments.push_back(read_work_item_comment(comment));
      }
    }
    return comments.size() < max_thread;
  };
  const auto path =
      project.path_of(subject) + "/comments?api-version=7.1-preview.4&order=desc&$top=200";
  return project.main.each_page(path, collect).map([&] {
    std::ranges::reverse(comments);
    return std::move(comments);
  });
}

ForgeResult<std::string> comment_on_work_item(const Project& project, const Subject& subject,
                                              const std::string& text) {
  return write_work_item_comment(project, "POST", project.path_of(subject) + "/comments", text);
}

ForgeResult<std::string> edit_work_item_comment(const Project& project, const Subject& subject,
                                                const std::string& id, const std::string& text) {
  return write_work_item_comment(project, "PATCH",
                                 project.path_of(subject) + "/comments/" + url_encoded(id), text);
}

}  // namespace troupe::forges::azure
