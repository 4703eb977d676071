import { Button, Spinner } from "@radix-ui/themes";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Redirect } from "wouter";
import { cache } from "../api/cache";
import { answer, api, type Schema } from "../api/client";
import { useChoice } from "../lib/address";
import { words } from "../lib/format";
import { Notice } from "../ui/Page";

const problems = {
  denied: "You were not let in. You need write access to a repository that Troupe works on.",
  expired: "The sign-in took too long, or began in another browser. Please try again.",
  forge:
    "The forge did not confirm who you are. Try again, or ask an admin to read the node's log.",
};

// The tab keeps the destination, so that it outlasts a failed sign-in and a pasted link.
export const rememberDestination = () =>
  sessionStorage.setItem("destination", location.pathname + location.search);

const destination = () => sessionStorage.getItem("destination") ?? "/inbox";

// Signs in with the code of a one-time link, and takes the code out of the address.
function useLink() {
  const [isTrying, setTrying] = useState(location.hash.length > 1);
  const { mutate, error } = useMutation({
    mutationFn: (code: string) => answer(api.POST("/v1/session", { body: { code } })),
    onSuccess: (session) => cache.setQueryData(["session"], session),
    onSettled: () => setTrying(false),
  });
  useEffect(() => {
    function redeem() {
      const code = location.hash.slice(1);
      if (!code) return;
      history.replaceState(null, "", location.pathname);
      setTrying(true);
      mutate(code);
    }
    redeem();
    addEventListener("hashchange", redeem);
    return () => removeEventListener("hashchange", redeem);
  }, [mutate]);
  return { isTrying, error };
}

export function SignIn({ session }: { session: Schema<"Session"> }) {
  const [problem] = useChoice("problem", problems, "");
  const { isTrying, error } = useLink();
  if (session.user && !isTrying) return <Redirect to={destination()} replace />;
  return (
    <main className="sign-in">
      <title>Sign in · Troupe</title>
      <img src="/assets/icon.svg" alt="" />
      <h1>Sign in to Troupe</h1>
      {isTrying ? (
        <Spinner size="3" />
      ) : (
        <>
          <p className="muted">See what your agents did, and what they need from you.</p>
          {(error || problem) && (
            <Notice tone="red">{error?.message ?? (problem && problems[problem])}</Notice>
          )}
          {session.login && (
            <Button asChild size="3">
              <a href={`/auth/login?next=${encodeURIComponent(destination())}`}>
                Continue with {words(session.login)}
              </a>
            </Button>
          )}
          <p className="sign-in-hint muted">
            {session.login ? "An admin can also run " : "Run "}
            <code>troupe web</code> on the node, and open the link that it prints.
          </p>
        </>
      )}
    </main>
  );
}
