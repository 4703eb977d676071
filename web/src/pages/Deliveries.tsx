import { CheckIcon, ChevronRightIcon, Cross2Icon, PaperPlaneIcon } from "@radix-ui/react-icons";
import { useState } from "react";
import { useSearch } from "wouter";
import type { Schema } from "../api/client";
import { useDeliveries } from "../api/queries";
import { useChoice } from "../lib/address";
import { dateAndTime, number, words } from "../lib/format";
import type { Look } from "../lib/runs";
import { type Toggle, useToggles } from "../lib/toggles";
import { NoMatch, Select, useCommonFilters } from "../ui/Filters";
import { RunLink } from "../ui/Links";
import { Empty, Loaded, Page } from "../ui/Page";
import { StatusIcon } from "../ui/Status";
import { Time } from "../ui/Time";
import { useVirtualList, VirtualList } from "../ui/VirtualList";

type Delivery = Schema<"Delivery">;

const decisions: Record<Delivery["decision"], Look> = {
  fired: { label: "Fired", tone: "green", shape: "check" },
  ignored: { label: "Ignored", tone: "gray", shape: "dash" },
  stopped: { label: "Stopped a run", tone: "amber", shape: "cross" },
  pending: { label: "Pending", tone: "blue", shape: "spin" },
};
const firstLimit = 100;
const lastLimit = 6400;
const keyOf = (delivery: Delivery) => `${delivery.forge} ${delivery.id}`;

function DeliveryRow({ delivery, open }: { delivery: Delivery; open: Toggle }) {
  const { decision, trigger, message, reason, run } = delivery;
  const why = message ?? (reason ? words(reason) : trigger && `The rule ${trigger} matched.`);
  return (
    <>
      <div className="row delivery-row">
        <StatusIcon {...decisions[decision]} />
        <button
          type="button"
          className="row-link clip"
          aria-expanded={open.isOn}
          onClick={open.flip}
          data-row
        >
          {delivery.subject ?? delivery.repository ?? delivery.forge}
        </button>
        <code className="delivery-event clip">{delivery.event}</code>
        <span className="delivery-why muted clip">
          <span data-tone={decisions[decision].tone}>{decisions[decision].label}</span> {why}
        </span>
        <span className="delivery-run">{run && <RunLink id={run} />}</span>
        <span className="muted figure">
          <Time at={delivery.receivedAt} />
        </span>
        <ChevronRightIcon className="chevron wide-only" data-open={open.isOn} />
      </div>
      {open.isOn && (
        <div className="delivery-detail">
          <p className="text">{why}</p>
          <ul>
            {delivery.rules.map((trial) => (
              <li key={trial.trigger}>
                {trial.matches ? (
                  <CheckIcon data-tone="green" aria-label="Matches" />
                ) : (
                  <Cross2Icon data-tone="gray" aria-label="Does not match" />
                )}
                <strong>{trial.trigger}</strong>
                <span className="muted text">{trial.why}</span>
              </li>
            ))}
          </ul>
          <small className="text">
            From {delivery.forge} on {dateAndTime(delivery.receivedAt)}, as {delivery.id}
          </small>
        </div>
      )}
    </>
  );
}

function DeliveryList({ deliveries, onEnd }: { deliveries: Delivery[]; onEnd: () => void }) {
  const opened = useToggles<string>();
  const list = useVirtualList(deliveries, { height: 41, keyOf, onEnd });
  const footer = deliveries.length === lastLimit && (
    <p className="list-end">These are the newest {number(lastLimit)}. A filter finds older ones.</p>
  );
  return (
    <VirtualList list={list} label="Deliveries" footer={footer}>
      {(delivery) => <DeliveryRow delivery={delivery} open={opened(keyOf(delivery))} />}
    </VirtualList>
  );
}

export function Deliveries() {
  const [decision, setDecision] = useChoice("decision", decisions, "");
  const { filter, controls } = useCommonFilters();
  const [limit, setLimit] = useState(firstLimit);
  const address = useSearch();
  const query = useDeliveries({ ...filter, decision: decision || undefined, limit });
  const options = Object.entries(decisions).map(([value, { label }]) => [value, label] as const);

  function loadMore() {
    if (query.data?.length === limit) setLimit(Math.min(2 * limit, lastLimit));
  }

  return (
    <Page title="Deliveries">
      <search className="filters">
        <Select
          label="Decision"
          value={decision}
          options={[["", "Any decision"], ...options]}
          onChange={setDecision}
        />
        {controls}
      </search>
      <Loaded query={query}>
        {(deliveries) => {
          if (deliveries.length > 0) {
            return <DeliveryList key={address} deliveries={deliveries} onEnd={loadMore} />;
          }
          if (address) return <NoMatch what="deliveries" />;
          return (
            <Empty icon={<PaperPlaneIcon />} title="No events yet">
              Each label, comment and push that a forge reports shows here, with the reason why it
              did or did not start a run. If you expected some, try <code>troupe doctor</code>.
            </Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}
