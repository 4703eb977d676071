import {
  ArchiveIcon,
  BarChartIcon,
  ExitIcon,
  Half2Icon,
  LightningBoltIcon,
  PaperPlaneIcon,
  PlayIcon,
  Share1Icon,
} from "@radix-ui/react-icons";
import { Avatar, IconButton, Spinner } from "@radix-ui/themes";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { cache } from "../api/cache";
import { answer, api, type Schema } from "../api/client";
import { useLiveUpdates } from "../api/live";
import { useInbox } from "../api/queries";
import { focusRow, useShortcuts } from "../lib/keys";
import { Actors } from "../pages/Actors";
import { Costs } from "../pages/Costs";
import { Deliveries } from "../pages/Deliveries";
import { Inbox } from "../pages/Inbox";
import { Rules } from "../pages/Rules";
import { Runs } from "../pages/Runs";
import { RunPage } from "../pages/run/RunPage";
import { Toasts, toast } from "../ui/Toasts";
import { BugGuard } from "./BugGuard";
import { PausedNode } from "./PausedNode";
import { useRights } from "./rights";
import { ShortcutHelp } from "./ShortcutHelp";
import { switchTheme } from "./theme";

const allPages = [
  { path: "/inbox", name: "Inbox", keys: "g i", Icon: ArchiveIcon, View: Inbox },
  { path: "/runs", name: "Runs", keys: "g r", Icon: PlayIcon, View: Runs },
  { path: "/rules", name: "Rules", keys: "g u", Icon: LightningBoltIcon, View: Rules },
  { path: "/costs", name: "Costs", keys: "g c", Icon: BarChartIcon, View: Costs },
  { path: "/deliveries", name: "Deliveries", keys: "g d", Icon: PaperPlaneIcon, View: Deliveries },
  { path: "/actors", name: "Actors", keys: "g a", Icon: Share1Icon, View: Actors, ofNode: true },
];

function InboxCount() {
  const inbox = useInbox().data;
  if (!inbox?.items.length) return null;
  return <span className="nav-count">{`${inbox.items.length}${inbox.more ? "+" : ""}`}</span>;
}

function Connection() {
  const lost = useLiveUpdates();
  return (
    <div className="connection" role="status">
      {lost && (
        <span>
          <Spinner size="1" /> Reconnecting…
        </span>
      )}
    </div>
  );
}

function signOut() {
  answer(api.POST("/v1/session/end")).then(
    (session) => cache.setQueryData(["session"], session),
    (error: Error) => toast(error.message),
  );
}

export function Shell({ user }: { user: Schema<"User"> }) {
  const [here, navigate] = useLocation();
  const { seesNode } = useRights();
  const pages = allPages.filter((page) => seesNode || !page.ofNode);
  useShortcuts({
    ...Object.fromEntries(pages.map(({ keys, path }) => [keys, () => navigate(path)])),
    j: () => focusRow(1),
    k: () => focusRow(-1),
  });
  const quiet = { variant: "ghost", color: "gray" } as const;
  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <Link className="brand" href="/inbox">
        <img src="/assets/icon.svg" alt="" />
        Troupe
      </Link>
      <nav aria-label="Pages">
        {pages.map(({ path, name, Icon }) => (
          <Link key={path} href={path} aria-current={here.startsWith(path) ? "page" : undefined}>
            <Icon />
            {name}
            {path === "/inbox" && <InboxCount />}
          </Link>
        ))}
      </nav>
      <main id="main" tabIndex={-1}>
        {seesNode && <PausedNode />}
        <BugGuard key={here}>
          <Switch>
            {pages.map(({ path, View }) => (
              <Route key={path} path={path} component={View} />
            ))}
            <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
            <Redirect to="/inbox" replace />
          </Switch>
        </BugGuard>
      </main>
      <div className="account">
        <Avatar size="1" radius="full" fallback={user.name.charAt(0)} aria-hidden />
        <span className="clip" title={`${user.name} (${user.role})`}>
          {user.name}
        </span>
        <ShortcutHelp pages={pages} />
        <IconButton {...quiet} title="Switch between light and dark" onClick={switchTheme}>
          <Half2Icon />
        </IconButton>
        <IconButton {...quiet} title="Sign out" onClick={signOut}>
          <ExitIcon />
        </IconButton>
      </div>
      <Connection />
      <Toasts />
    </div>
  );
}
