import "@radix-ui/themes/tokens/base.css";
import "@radix-ui/themes/components.css";
import { Theme } from "@radix-ui/themes";
import { createRoot } from "react-dom/client";

const container = document.getElementById("app");
if (container) {
  createRoot(container).render(<Theme>Troupe</Theme>);
}
