import { RadioGroup, TextArea, TextField } from "@radix-ui/themes";
import { type ReactNode, useEffect, useRef } from "react";
import { answer, api, type Run, type Schema } from "../api/client";
import { useRights } from "../app/rights";
import { count } from "../lib/format";
import { countOf, placeOf, titleOf } from "../lib/runs";
import { Action, type Confirmation } from "../ui/Action";
import { RunLink } from "../ui/Links";
import { toast } from "../ui/Toasts";

type RunAction = Schema<"RunAction">;

interface Recipe {
  label: string;
  confirm?: Confirmation;
  act: (field: (name: string) => string) => Promise<ReactNode>;
}

// Each run has one draft until it is sent. Say, Answer and Continue share it, since a dialog closes
// by itself when the run moves on and no longer has that action.
const drafts = new Map<string, string>();

function DraftField({ id, label, required }: { id: string; label: string; required?: true }) {
  return (
    <TextArea
      name="text"
      aria-label={label}
      placeholder={label}
      required={required}
      rows={4}
      defaultValue={drafts.get(id)}
      onChange={(event) => drafts.set(id, event.target.value)}
    />
  );
}

// Tells the person where their message went if the run stops listening before they have sent it.
function useDraftNotice(id: string, listens: boolean) {
  const listener = useRef<string>(undefined);
  useEffect(() => {
    if (!listens && listener.current === id && drafts.get(id)) {
      toast("The agent has stopped. Your message is kept for when you continue this run.");
    }
    listener.current = listens ? id : undefined;
  }, [id, listens]);
}

const allowanceFields = (
  <div className="fields">
    <label htmlFor="usd">
      Cost cap in dollars
      <TextField.Root
        id="usd"
        name="usd"
        type="number"
        min="0.01"
        step="any"
        placeholder="As before"
      />
    </label>
    <label htmlFor="turns">
      Turns
      <TextField.Root id="turns" name="turns" type="number" min="1" placeholder="As before" />
    </label>
  </div>
);

const outcomes = ["completed", "failed", "cancelled"] as const;

const outcomeField = (
  <RadioGroup.Root name="status" defaultValue="marker" aria-label="Outcome">
    <RadioGroup.Item value="marker">As its exit marker says</RadioGroup.Item>
    {outcomes.map((outcome) => (
      <RadioGroup.Item key={outcome} value={outcome}>
        As {outcome}
      </RadioGroup.Item>
    ))}
  </RadioGroup.Root>
);

function recipes(run: Run, isAdmin: boolean, onContinued?: (id: string) => void) {
  const params = { path: { id: run.id } };
  const post = (action: "cancel" | "retry" | "apply" | "undo" | "dismiss", done: string) => () =>
    answer(api.POST(`/v1/runs/{id}/${action}`, { params })).then(() => done);

  async function goOn(field: (name: string) => string) {
    const amount = (name: string) => (field(name) ? Number(field(name)) : undefined);
    const body = { task: field("text") || undefined, usd: amount("usd"), turns: amount("turns") };
    const { id } = await answer(api.POST("/v1/runs/{id}/continue", { params, body }));
    drafts.delete(run.id);
    onContinued?.(id);
    return (
      <>
        The work goes on in run <RunLink id={id} />.
      </>
    );
  }

  async function say(field: (name: string) => string) {
    await answer(api.POST("/v1/runs/{id}/say", { params, body: { text: field("text") } }));
    drafts.delete(run.id);
    return "The message is on its way to the agent.";
  }

  const isBlocked = run.loop?.state === "blocked" || run.loop?.state === "incomplete";
  const files = count(countOf(run, "files"), "file");
  return {
    answer: {
      label: "Answer",
      confirm: {
        title: "Answer the question",
        description: "The agent goes on where it stopped, and its model calls cost money.",
        fields: (
          <>
            <blockquote className="text">{run.message}</blockquote>
            <DraftField id={run.id} label="Your answer" required />
          </>
        ),
        submit: "Send the answer",
      },
      act: goOn,
    },
    continue: {
      label: "Continue",
      confirm: {
        title: "Continue this run?",
        description:
          "A new run starts with this one's files and conversation, and may spend as much again.",
        fields: (
          <>
            <DraftField id={run.id} label="Instructions for the agent (optional)" />
            {isAdmin && allowanceFields}
          </>
        ),
        submit: "Continue the run",
      },
      act: goOn,
    },
    say: {
      label: "Say",
      confirm: {
        title: "Say something to the agent",
        description: "The agent reads your message before its next step.",
        fields: <DraftField id={run.id} label="Your message" required />,
        submit: "Send the message",
      },
      act: say,
    },
    retry: {
      label: "Retry",
      confirm: {
        title: "Retry this run?",
        description: "It starts again from the beginning, and its model calls are paid for again.",
        submit: "Retry the run",
      },
      act: post("retry", "The run is queued again."),
    },
    apply: {
      label: run.repository ? "Publish" : "Apply",
      confirm: {
        title: isBlocked ? "Overrule the checks and reviews?" : "Let these changes through?",
        description: `${isBlocked ? "This work has not passed its checks and reviews. " : ""}The changes that were kept back go to ${run.repository ?? run.folder}.`,
        submit: `${run.repository ? "Publish" : "Apply"} ${isBlocked ? "anyway" : "the changes"}`,
        destroys: isBlocked,
      },
      act: post("apply", "The changes are on their way."),
    },
    undo: {
      label: "Undo",
      confirm: {
        title: "Undo these changes?",
        description: `The changes to ${files} in ${run.folder ?? run.repository} are taken back.`,
        submit: "Undo the changes",
        destroys: true,
      },
      act: post("undo", "The changes are being taken back."),
    },
    cancel: {
      label: "Cancel run",
      confirm: {
        title: "Cancel this run?",
        description: run.awaitsAnswer
          ? "Its question is dropped without an answer."
          : "Troupe stops it, and any run that it has started. What it has spent stays spent.",
        submit: "Yes, cancel it",
        destroys: true,
      },
      act: post("cancel", "The run is being cancelled."),
    },
    collect: {
      label: "Collect",
      confirm: {
        title: "End this manual run?",
        description: "Say how the work went.",
        fields: outcomeField,
        submit: "End the run",
      },
      act: (field) => {
        const body = { status: outcomes.find((outcome) => outcome === field("status")) };
        return answer(api.POST("/v1/runs/{id}/collect", { params, body })).then((now) =>
          now.endedAt ? "The run has ended." : "The run has no exit marker yet, so it stays open.",
        );
      },
    },
    dismiss: { label: "Dismiss", act: post("dismiss", "The run has left the inbox.") },
  } satisfies Record<RunAction, Recipe>;
}

interface Props {
  run: Run;
  actions: RunAction[];
  primary: RunAction | undefined;
  size?: "1";
  onContinued?: (id: string) => void;
}

// Shows a button for each action that the node offers on a run, with the primary one last.
export function RunActions({ run, actions, primary, size, onContinued }: Props) {
  const all = recipes(run, useRights().isAdmin, onContinued);
  useDraftNotice(run.id, actions.includes("say"));
  const ordered = actions.toSorted((a, b) => Number(a === primary) - Number(b === primary));
  const subject = [titleOf(run), placeOf(run)].filter(Boolean).join(" · ");
  return ordered.map((action) => {
    const { label, confirm, act }: Recipe = all[action];
    return (
      <Action
        key={action}
        label={label}
        confirm={confirm && { ...confirm, subject }}
        act={act}
        primary={action === primary}
        size={size}
      />
    );
  });
}
