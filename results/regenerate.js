// Runs every experiment of this folder again, or those named on the command line.

import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

const RESULTS = import.meta.dirname;
const ROOT = join(RESULTS, "..");
// Public files are not part of this repository. An experiment that names one gets it from MOTESIM_DATA.
const PUBLIC_FILES = { "meyer-heavy.txt": "noise", "mote_locs.txt": "topologies" };

const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => join("docs", name))];
const docs = pages.flatMap((page) => (page.endsWith(".md") ? readFileSync(join(ROOT, page), "utf8") : [])).join();

function hasItsFiles(folder) {
  const settings = readFileSync(join(folder, "experiment.yaml"), "utf8");
  for (const [name, kind] of Object.entries(PUBLIC_FILES)) {
    if (!settings.includes(name) || existsSync(join(folder, name))) continue;
    const source = join(process.env.MOTESIM_DATA ?? "", kind, name);
    if (!existsSync(source)) {
      console.log(`Skipped: it needs ${name}, in that folder or under $MOTESIM_DATA/${kind}`);
      return false;
    }
    copyFileSync(source, join(folder, name));
  }
  return true;
}

const wanted = process.argv.slice(2);
for (const name of wanted.length > 0 ? wanted : readdirSync(RESULTS)) {
  const folder = join(RESULTS, name);
  if (wanted.length === 0 && (name === "start" || !existsSync(join(folder, "experiment.yaml")))) continue;
  console.log(`\n${name}`);
  if (!hasItsFiles(folder)) continue;
  const sweep = ["sweep", join(folder, "experiment.yaml"), "--out", folder, "--force"];
  const { status } = spawnSync(process.execPath, [join(ROOT, "dist", "bundle", "cli.js"), ...sweep], {
    stdio: "inherit",
  });
  if (status !== 0) process.exit(1);
  // report.html has every chart; the repository keeps those that the docs show.
  for (const figure of readdirSync(join(folder, "figures"))) {
    if (!docs.includes(`results/${name}/figures/${figure}`)) rmSync(join(folder, "figures", figure));
  }
}
