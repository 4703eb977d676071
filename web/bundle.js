// usage: node bundle.js FOLDER
// Writes the four files of the page into that folder.
import { appendFile, copyFile, readdir, readFile } from "node:fs/promises";
import { build } from "esbuild";

const folder = process.argv[2];

// Radix Themes repeats its rules for five screen widths, to serve props such as size={{md: "2"}}.
// The page uses no such prop, and those rules are most of the style sheet.
const withoutBreakpoints = {
  name: "without-breakpoints",
  setup(bundler) {
    bundler.onLoad({ filter: /@radix-ui\/themes\/components\.css$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/^@media \(min-width: .*?^\}$/gms, ""),
      loader: "css",
    }));
  },
};

// Returns the licence of a package, or the licence's name if the package has no such file.
async function licenceOf(root) {
  const { name, license, author } = JSON.parse(await readFile(`${root}/package.json`, "utf8"));
  const file = (await readdir(root)).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file
    ? await readFile(`${root}/${file}`, "utf8")
    : `Licence: ${license}. Author: ${author?.name ?? author ?? `the authors of ${name}`}.`;
  return { name, text: text.trim().replaceAll("*/", "* /") };
}

// Returns a comment with the licence of each package that has code in the bundle.
async function notices(outputs) {
  const roots = Object.values(outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([path]) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  // The diff viewer's own bundle has its dependencies inside, where esbuild cannot tell them apart.
  const viewer = JSON.parse(await readFile("node_modules/react-diff-view/package.json", "utf8"));
  roots.push(...Object.keys(viewer.dependencies).map((name) => `node_modules/${name}`));
  const namesByText = new Map();
  for (const { name, text } of await Promise.all([...new Set(roots)].sort().map(licenceOf))) {
    namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
  }
  const parts = [...namesByText].map(([text, names]) => `== ${names.join(", ")}\n\n${text}`);
  return `/*! This file and app.css hold code of these packages.\n\n${parts.join("\n\n")}\n*/\n`;
}

const { metafile } = await build({
  entryPoints: { app: "src/main.tsx" },
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  target: ["chrome118", "firefox124", "safari17"],
  legalComments: "eof",
  logLevel: "warning",
  metafile: true,
  plugins: [withoutBreakpoints],
});
await appendFile(`${folder}/app.js`, await notices(metafile.outputs));
for (const name of ["index.html", "icon.svg"]) {
  await copyFile(`src/${name}`, `${folder}/${name}`);
}
