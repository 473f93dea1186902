// Times each workload at its usual size and at ten times that.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { figure } from "../../dist/host/report/format.js";
import { bestOf, motesim, node, ROOT } from "./measure.js";
import { WORKLOADS } from "./workloads.js";

const MOST_GROWTH = 12;
// docs/speed.md says why.
const MUST_GROW_FASTER = ["run --mac lpl", "run --mac ri", "lab logical-clocks", "lab process-migration"];

function throughLibrary({ library, module = "index" }) {
  const url = pathToFileURL(join(ROOT, "dist", "bundle", `${module}.js`));
  const cost = node(
    "--input-type=module",
    "-e",
    `import { readFileSync } from "node:fs"; await (await import("${url}")).${library}`,
  );
  if (cost.status !== 0) throw new Error(`${library} failed:\n${cost.stderr}`);
  return cost;
}

const cells = (...texts) => texts.map((text) => text.padStart(9)).join("");

export function showGrowth(isWanted) {
  // Start-up is the same at any size, and would flatter a ratio.
  const startS = bestOf(5, () => motesim("schedule --help")).cpuS;
  console.log(
    `\n${"CPU s and MB, at the usual size and ten times it".padEnd(52)}${cells("CLI", "× 10", "library", "× 10", "MB", "× 10", "growth")}`,
  );
  for (const [name, unit, usual, jobAt] of WORKLOADS.filter(([name]) => isWanted(name))) {
    const [small, large] = (usual === 0 ? [0] : [usual, 10 * usual]).map((size) => {
      const job = jobAt(size);
      const [cli, library] = [motesim(job.cli), job.library && throughLibrary(job)];
      // A first run may have had to compile an image.
      return { cli: cli.cpuS > 1.5 * library?.cpuS ? motesim(job.cli) : cli, library };
    });
    const pairOf = (by, what) => [small, large].map((cost) => cost?.[by]?.[what]);
    const pairs = [pairOf("cli", "cpuS"), pairOf("library", "cpuS"), pairOf("cli", "peakMb")];
    const growth = Math.max(
      ...pairs.map(
        ([before, after], place) => (place < 2 ? (after - startS) / (before - startS) : after / before) || 0,
      ),
    );
    const figures = [...pairs.flat(), growth].map((value) => (value ? figure(value) : "-"));
    console.log(
      `${(usual === 0 ? name : `${name}, ${figure(usual)} ${unit}`).padEnd(52)}${cells(...figures)}${growth > MOST_GROWTH ? (MUST_GROW_FASTER.includes(name) ? "  as it must" : "  MISSED") : ""}`,
    );
  }
}
