#include "app/api/inbox_json.hpp"

#include "app/api/exec_json.hpp"
#include "app/api/run_json.hpp"
#include "app/api/shape.hpp"

namespace troupe {
namespace {

constexpr auto inbox_item_shape = [](auto& json, auto& item) {
  json("kind", item.kind);
  json("since", item.since);
  json("message", item.message);
  json("actions", item.actions);
  json("trigger", item.trigger);
  json("repository", item.repository);
};

}  // namespace

View inbox_view(const Inbox& inbox, const std::filesystem::path& state) {
  View items = View::array();
  for (const auto& item : inbox.items) {
    auto& view = items.emplace_back(shapes::write(item, inbox_item_shape));
    view["exec"] = item.exec ? receipt_view(*item.exec) : View();
    view["run"] = item.run ? run_view(*item.run, state) : View();
  }
  return {{"items", std::move(items)}, {"more", inbox.has_more}};
}

Inbox read_inbox(const View& view) {
  Inbox inbox;
  shapes::read_into(lenient::member(view, "more"), inbox.has_more);
  for (const auto& given : lenient::member(view, "items")) {
    auto& item = inbox.items.emplace_back(shapes::read<InboxItem>(given, inbox_item_shape));
    if (const auto& run = lenient::member(given, "run"); run.is_object()) {
      item.run = read_run(run);
    }
    if (const auto& exec = lenient::member(given, "exec"); exec.is_object()) {
      item.exec = read_receipt(exec);
    }
  }
  return inbox;
}

}  // namespace troupe
