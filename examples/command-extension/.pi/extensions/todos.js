import { writeFile } from "node:fs/promises";

export default function (pi) {
  pi.registerCommand("todos", {
    description: "Collect the TODO lines of a folder in TODO.md",
    handler: async (folder) => {
      const found = await pi.exec("grep", ["-rn", "TODO", "--", folder]);
      // grep exits 1 when nothing matches. A handler that throws fails the run.
      if (found.code > 1) throw new Error(found.stderr);
      const lines = found.stdout.split("\n").filter(Boolean).sort();
      await writeFile("TODO.md", lines.map((line) => `- ${line}\n`).join(""));
    },
  });
}
