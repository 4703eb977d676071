const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function showTheme() {
  const chosen = localStorage.getItem("theme");
  const dark = chosen ? chosen === "dark" : systemIsDark.matches;
  document.documentElement.className = dark ? "dark" : "light";
}

export function followTheme() {
  showTheme();
  systemIsDark.addEventListener("change", showTheme);
}

// Switching back to the system's own theme forgets the choice, so the page follows the system again.
export function switchTheme() {
  const dark = document.documentElement.className !== "dark";
  if (dark === systemIsDark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "dark" : "light");
  showTheme();
}
