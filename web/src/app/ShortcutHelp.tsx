import { KeyboardIcon } from "@radix-ui/react-icons";
import { Dialog, IconButton, Kbd } from "@radix-ui/themes";
import { useState } from "react";
import { useShortcuts } from "../lib/keys";

const others = [
  { name: "Next row", keys: "j" },
  { name: "Previous row", keys: "k" },
  { name: "Open the row", keys: "Enter" },
  { name: "Search", keys: "/" },
  { name: "The tabs of a run", keys: "1 2 3 4" },
  { name: "Send a form", keys: "Ctrl Enter" },
];

export function ShortcutHelp({ pages }: { pages: { name: string; keys: string }[] }) {
  const [open, setOpen] = useState(false);
  useShortcuts({ "?": () => setOpen(true) });
  const all = [...pages.map(({ name, keys }) => ({ name: `Go to ${name}`, keys })), ...others];
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger>
        <IconButton variant="ghost" color="gray" title="Keyboard shortcuts" className="wide-only">
          <KeyboardIcon />
        </IconButton>
      </Dialog.Trigger>
      <Dialog.Content className="dialog" aria-describedby={undefined}>
        <Dialog.Title size="3">Keyboard shortcuts</Dialog.Title>
        <ul className="shortcuts">
          {all.map(({ name, keys }) => (
            <li key={name}>
              <span>{name}</span>
              {keys.split(" ").map((key) => (
                <Kbd key={key}>{key}</Kbd>
              ))}
            </li>
          ))}
        </ul>
      </Dialog.Content>
    </Dialog.Root>
  );
}
