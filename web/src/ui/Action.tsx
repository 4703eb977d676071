import { Button, type ButtonProps, Dialog } from "@radix-ui/themes";
import { useMutation } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, type SubmitEvent, useState } from "react";
import { cache } from "../api/cache";
import { Notice } from "./Page";
import { toast } from "./Toasts";

export interface Confirmation {
  title: string;
  subject?: string; // It names the thing, since a live list may have moved under the pointer.
  description: ReactNode;
  submit: string;
  destroys?: boolean;
  fields?: ReactNode;
}

interface Props {
  label: string;
  icon?: ReactNode;
  primary?: boolean;
  size?: ButtonProps["size"];
  confirm?: Confirmation; // Without this, a click acts at once.
  // This sends the request, given the fields' values, and returns what to tell the person.
  act: (field: (name: string) => string) => Promise<ReactNode>;
}

function submitOnControlEnter(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }
}

// An Action is a button that changes something on the node.
export function Action({ label, icon, primary, size, confirm, act }: Props) {
  const [open, setOpen] = useState(false);
  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: (form?: FormData) => act((name) => String(form?.get(name) ?? "")),
    onSuccess: (message) => {
      setOpen(false);
      toast(message);
    },
    onError: (failure) => {
      if (!confirm) toast(failure.message);
    },
    // The person should see the effect at once, however busy the node is.
    onSettled: () => void cache.invalidateQueries(),
  });
  // A list has a small primary button in every row, and solid ones would be too loud there.
  const look: ButtonProps = primary
    ? { size, variant: size === "1" ? "soft" : "solid" }
    : { size, variant: "surface", color: "gray" };
  if (!confirm) {
    return (
      <Button {...look} loading={isPending} onClick={() => mutate(undefined)}>
        {icon}
        {label}
      </Button>
    );
  }

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!isPending) mutate(new FormData(event.currentTarget));
  }

  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger onClick={() => isPending || reset()}>
        <Button {...look}>
          {icon}
          {label}
        </Button>
      </Dialog.Trigger>
      <Dialog.Content className="dialog">
        <form onSubmit={submit} onKeyDown={submitOnControlEnter}>
          <Dialog.Title size="3">{confirm.title}</Dialog.Title>
          {confirm.subject && <strong className="subject clamp">{confirm.subject}</strong>}
          <Dialog.Description size="2" className="muted text">
            {confirm.description}
          </Dialog.Description>
          {confirm.fields}
          {error && <Notice tone="red">{error.message}</Notice>}
          <footer>
            <Dialog.Close>
              <Button type="button" variant="soft" color="gray">
                Back
              </Button>
            </Dialog.Close>
            <Button type="submit" color={confirm.destroys ? "red" : undefined} loading={isPending}>
              {confirm.submit}
            </Button>
          </footer>
        </form>
      </Dialog.Content>
    </Dialog.Root>
  );
}
