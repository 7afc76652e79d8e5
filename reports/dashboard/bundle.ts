// Builds the page into a folder: node bundle.ts FOLDER
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

const out = process.argv[2];
if (out === undefined) throw new Error("usage: node bundle.ts FOLDER");

function licenceOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file === undefined) throw new Error(`${folder} has no licence to pass on`);
  return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, file), "utf8")}`;
}

// A page from file:// cannot load modules, so this is one classic script.
const { metafile } = buildSync({
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/app.css", out: "app" },
  ],
  outdir: out,
  bundle: true,
  minify: true,
  format: "iife",
  preserveSymlinks: true,
  metafile: true,
});
const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const packages = new Set(inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
writeFileSync(join(out, "licenses.txt"), [...packages].toSorted().map(licenceOf).join("\n\n"));
copyFileSync("src/index.html", join(out, "index.html"));
