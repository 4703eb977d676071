import "./styles/index.css";
import { Theme } from "@radix-ui/themes";
import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { App } from "./app/App";
import { BugGuard } from "./app/BugGuard";
import { followTheme } from "./app/theme";

// A dialog adds a style sheet that stops scrolling, which the security policy allows by this nonce.
setNonce(document.querySelector("script")?.nonce ?? "");
followTheme();

createRoot(document.getElementById("app") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <Theme
      accentColor="iris"
      grayColor="slate"
      radius="large"
      panelBackground="solid"
      hasBackground={false}
    >
      <BugGuard>
        <App />
      </BugGuard>
    </Theme>
  </QueryClientProvider>,
);
