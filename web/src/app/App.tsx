import { ExclamationTriangleIcon } from "@radix-ui/react-icons";
import { Button } from "@radix-ui/themes";
import { Component, type ReactNode, useEffect } from "react";
import { Redirect, useLocation } from "wouter";
import { cache } from "../api/cache";
import { useSession } from "../api/queries";
import { rememberDestination, SignIn } from "../pages/SignIn";
import { Empty, Loaded } from "../ui/Page";
import { Shell } from "./Shell";

function ToSignIn() {
  rememberDestination();
  return <Redirect to="/login" replace />;
}

// React would leave the window blank after a bug, and only a class can catch one.
export class BugGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <Empty icon={<ExclamationTriangleIcon />} title="The page has failed" action={reload}>
        If Troupe was just upgraded, a reload helps. The error was: {this.state.error.message}
      </Empty>
    );
  }
}

export function App() {
  const session = useSession();
  const [path] = useLocation();
  const isSignedOut = session.data?.user === null;
  // The next person to sign in must not see what was fetched for this one.
  useEffect(() => {
    if (isSignedOut)
      cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
  }, [isSignedOut]);
  return (
    <Loaded query={session}>
      {(known) => {
        if (path === "/login") return <SignIn session={known} />;
        return known.user ? <Shell user={known.user} /> : <ToSignIn />;
      }}
    </Loaded>
  );
}
