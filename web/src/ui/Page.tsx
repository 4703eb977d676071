import { ExclamationTriangleIcon } from "@radix-ui/react-icons";
import { Button, Callout, Skeleton } from "@radix-ui/themes";
import type { ReactNode } from "react";

interface PageProps {
  title: string;
  heading?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function Page({ title, heading, tools, children }: PageProps) {
  return (
    <>
      <title>{`${title} · Troupe`}</title>
      <header className="page-head">
        {heading ?? <h1>{title}</h1>}
        <div className="tools">{tools}</div>
      </header>
      {children}
    </>
  );
}

export function Card(props: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <span className="muted">{props.aside}</span>
      </header>
      {props.children}
    </section>
  );
}

interface EmptyProps {
  icon: ReactNode;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <div className="empty-icon">{icon}</div>
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Notice({ tone, children }: { tone: "red" | "amber"; children: ReactNode }) {
  return (
    <Callout.Root size="1" color={tone} role={tone === "red" ? "alert" : "note"}>
      <Callout.Icon>
        <ExclamationTriangleIcon />
      </Callout.Icon>
      <Callout.Text className="text">{children}</Callout.Text>
    </Callout.Root>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch: () => unknown;
}

// Shows the answer of a query. An earlier answer stays while the node is away.
export function Loaded<Data>(props: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  if (!error) {
    return (
      <div className="loading" role="status" aria-label="Loading">
        {[60, 85, 45].map((width) => (
          <Skeleton key={width} style={{ width: `${width}%` }} />
        ))}
      </div>
    );
  }
  const again = (
    <Button variant="surface" color="gray" onClick={() => refetch()}>
      Try again
    </Button>
  );
  return (
    <Empty icon={<ExclamationTriangleIcon />} title="This could not be loaded" action={again}>
      {error.message}
    </Empty>
  );
}
