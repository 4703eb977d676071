import { useEffect } from "react";
import { Redirect, useLocation } from "wouter";
import { cache } from "../api/cache";
import { useSession } from "../api/queries";
import { rememberDestination, SignIn } from "../pages/SignIn";
import { Loaded } from "../ui/Page";
import { Shell } from "./Shell";

function ToSignIn() {
  rememberDestination();
  return <Redirect to="/login" replace />;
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
