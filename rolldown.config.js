// Joins the compiler's output into a few files. Loading two hundred takes Node longer than a small run does.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
// What every run loads.
const JOINED = ["commander", "fastest-levenshtein", "jstat", "xxhash-wasm", "zod"];

function licenceOf(name) {
  const file = readdirSync(join("node_modules", name)).find((one) => /^licen[sc]e/i.test(one));
  return `${name}\n\n${readFileSync(join("node_modules", name, file), "utf8")}`;
}

export default {
  input: {
    index: "dist/host/index.js",
    labs: "dist/host/labs.js",
    cli: "dist/host/cli/main.js",
    thread: "dist/host/experiment/thread.js",
  },
  platform: "node",
  external: (path) =>
    Object.keys(dependencies).some((name) => !JOINED.includes(name) && `${path}/`.startsWith(`${name}/`)),
  plugins: [
    {
      name: "licences",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "LICENCES.txt", source: JOINED.map(licenceOf).join("\n\n") });
      },
    },
  ],
  output: {
    dir: "dist/bundle",
    cleanDir: true,
    comments: false,
    // Each group takes what its files import with it.
    codeSplitting: {
      groups: [
        // All that `--help` needs.
        { name: "paths", test: /(flash.paths|output.files-in-use)\.js$/, priority: 1 },
        { name: "run", test: /experiment.(run|single-run|local-resources)\.js$/ },
      ],
    },
  },
};
