import { Badge } from "@radix-ui/themes";
import { useState } from "react";
import type { Schema } from "../api/client";
import { useActors, useNodes } from "../api/queries";
import { useRights } from "../app/rights";
import { useParam } from "../lib/address";
import { duration, number, words } from "../lib/format";
import type { Tone } from "../lib/runs";
import { Loaded, Notice, Page } from "../ui/Page";
import { ActorPanel } from "./ActorPanel";

type Actor = Schema<"Actor">;
type Node = Schema<"Node">;

const nodeTones: Record<Node["state"], Tone> = {
  running: "green",
  paused: "amber",
  draining: "amber",
  drained: "gray",
  lost: "red",
};
const actorTones: Record<Actor["state"], Tone> = {
  running: "green",
  restarting: "amber",
  unresponsive: "red",
};

// Lists each actor after its supervisor, with its depth in the tree.
function inTreeOrder(actors: Actor[]) {
  const names = new Set(actors.map(({ name }) => name));
  const parentOf = ({ parent }: Actor) => (parent !== null && names.has(parent) ? parent : null);
  const below = (parent: string | null, depth: number): { actor: Actor; depth: number }[] =>
    actors
      .filter((actor) => parentOf(actor) === parent)
      .flatMap((actor) => [{ actor, depth }, ...below(actor.name, depth + 1)]);
  return below(null, 0);
}

// Returns the messages that an actor handled a second, between the last two answers.
function useRate(actors: Actor[], at: number) {
  const [{ now, before }, setSamples] = useState({ now: { actors, at }, before: { actors, at } });
  if (now.at !== at) setSamples({ now: { actors, at }, before: now });
  const earlier = new Map(before.actors.map(({ name, handled }) => [name, handled]));
  return ({ name, handled }: Actor) => {
    const messages = Math.max(0, handled - (earlier.get(name) ?? handled));
    return Math.round((1000 * messages) / (at - before.at || 1000));
  };
}

function Figure({ value, warns }: { value: number; warns?: boolean }) {
  const tone = value === 0 ? "faint" : warns ? "amber" : undefined;
  return <span data-tone={tone}>{number(value)}</span>;
}

function Tree({ node, actors, at }: { node: string; actors: Actor[]; at: number }) {
  const [chosenNode, setNode] = useParam("node");
  const [chosenActor, setActor] = useParam("actor");
  const rate = useRate(actors, at);
  const { isAdmin } = useRights();

  function choose(name: string) {
    setNode(node);
    setActor(name);
  }

  return (
    <table className="table actors">
      <thead>
        <tr>
          <th>Actor</th>
          <th className="lesser">Detail</th>
          <th className="figure">Mailbox</th>
          <th className="figure">Msgs/s</th>
          <th className="figure lesser">Handled</th>
          <th className="figure">Restarts</th>
          <th className="figure lesser">Up</th>
        </tr>
      </thead>
      <tbody>
        {inTreeOrder(actors).map(({ actor, depth }) => (
          <tr
            key={actor.name}
            className="row"
            aria-current={node === chosenNode && actor.name === chosenActor}
          >
            <th scope="row">
              <div className="actor-name">
                <span className="guides" style={{ width: 16 * depth }} />
                <span className="dot" data-tone={actorTones[actor.state]} title={actor.state} />
                <button
                  type="button"
                  className="row-link clip"
                  disabled={!isAdmin}
                  onClick={() => choose(actor.name)}
                  data-row
                >
                  {actor.name}
                </button>
                {actor.state !== "running" && (
                  <Badge color={actorTones[actor.state]}>{actor.state}</Badge>
                )}
              </div>
            </th>
            <td className="muted clip lesser">{actor.detail}</td>
            <td className="figure">
              <Figure value={actor.mailbox} />
            </td>
            <td className="figure">
              <Figure value={rate(actor)} />
            </td>
            <td className="figure muted lesser">{number(actor.handled)}</td>
            <td className="figure">
              <Figure value={actor.restarts} warns />
            </td>
            <td className="figure muted lesser">{duration(1000 * actor.uptimeSeconds)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function NodeActors({ node }: { node: string }) {
  const query = useActors(node);
  return (
    <Loaded query={query}>
      {(actors) => (
        <>
          {query.error && <Notice tone="amber">{query.error.message}</Notice>}
          <Tree node={node} actors={actors} at={query.dataUpdatedAt} />
        </>
      )}
    </Loaded>
  );
}

function NodeSection({ node }: { node: Node }) {
  return (
    <section aria-label={`Node ${node.name}`}>
      <header className="node-head">
        <h2>{node.name}</h2>
        <Badge color={nodeTones[node.state]}>{words(node.state)}</Badge>
        {node.rulesDiffer && <Badge color="amber">Its rules differ</Badge>}
        <span className="muted facts">
          <span>
            {node.running} of {node.slots} slots in use
          </span>
          {node.labels.length > 0 && <span>{node.labels.join(", ")}</span>}
          {node.address && <span>{node.address}</span>}
        </span>
      </header>
      {node.state === "lost" ? (
        <p className="list-end">This node's lease has run out, so it cannot be asked.</p>
      ) : (
        <NodeActors node={node.name} />
      )}
    </section>
  );
}

export function Actors() {
  const [node] = useParam("node");
  const [actor, setActor] = useParam("actor");
  const { isAdmin } = useRights();
  const hint = isAdmin && <span className="muted">Choose an actor to trace or kill it.</span>;
  return (
    <Page title="Actors" tools={hint}>
      <Loaded query={useNodes()}>
        {(nodes) => (
          <div className="split">
            <div className="scroll">
              {nodes.map((each) => (
                <NodeSection key={each.name} node={each} />
              ))}
            </div>
            {isAdmin && node && actor && (
              <ActorPanel
                key={`${node} ${actor}`}
                node={node}
                name={actor}
                onClose={() => setActor("")}
              />
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
