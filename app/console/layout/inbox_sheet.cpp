// This file lays out an item of the inbox that is no run.

#include "app/console/layout/parts.hpp"
#include "app/console/layout/sheet_writer.hpp"

namespace troupe::console {

Lines inbox_item_lines(const InboxItem* item, int width) {
  SheetWriter out(width);
  if (item == nullptr) {
    out.line({"This needs nobody any more.", Tone::faint});
  } else if (const auto& exec = item->exec) {
    out.line(Text("exec " + exec->request.id, Tone::strong) +
             Text("  waits for approval", Tone::warning));
    out.fact("asked by", exec->asked_by);
    out.fact("runs in", exec->request.attempt ? label(*exec->request.attempt) : "the node's host");
    out.fact("expires", date_text(exec->deadline));
    out.heading("Command");
    out.beside({}, command_text(*exec));
  } else {
    out.line(Text("rule " + item->trigger.value_or(""), Tone::strong) +
             Text("  paused", Tone::warning));
    out.fact("on", item->repository.value_or(""));
    out.fact("since", date_text(item->since));
    out.fact("why", item->message);
  }
  return out.take();
}

}  // namespace troupe::console
