// Takes each guard, disk write and sync out of the protocols in turn, and sees whether the labs' checks notice.
//
//   npm run mutate -- [--seeds 1000] [--harmless-seeds 20] [PART-OF-A-PATH-OR-NAME...]

import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "rolldown";
import { parse } from "yaml";
import { instrument } from "./mutants.js";
import { TARGETS } from "./targets.js";

const ROOT = join(import.meta.dirname, "..", "..");
// Inside the package, whose files the code looks for.
const BUNDLE = join(ROOT, ".mutants");
// A mutant that meets so many times the guards of the unchanged protocol is going round in circles.
const RUNAWAY_TIMES = 200;

class Runaway extends Error {}

/** All the mutants are in one build, and this picks one. With none picked, it notes those that would have differed. */
const mutation = {
  begin(active, fuel) {
    Object.assign(this, { active, fuel, used: 0, differing: new Set() });
  },
  isOn(id) {
    if (++this.used > this.fuel) throw new Runaway();
    if (this.active < 0) this.differing.add(id);
    return id === this.active;
  },
  guard(id, value, actual) {
    if (++this.used > this.fuel) throw new Runaway();
    return Boolean(actual) !== value && this.isOn(id) ? value : actual;
  },
  sync(id, disk) {
    const sync = (done) => {
      disk.sync(() => {});
      done();
    };
    return this.isOn(id) ? { sync } : disk;
  },
  synced(id, port) {
    return { disk: this.sync(id, port.disk) };
  },
};
globalThis.mutation = mutation;

async function buildMutants() {
  const [mutants, codeByFile] = [[], new Map()];
  for (const [file, checks] of TARGETS) {
    const { code, names } = instrument(readFileSync(join(ROOT, file), "utf8"), mutants.length);
    codeByFile.set(file, code);
    for (const name of names) mutants.push({ id: mutants.length, label: `${file} ${name}`, checks });
  }
  await build({
    input: join(import.meta.dirname, "entry.js"),
    platform: "node",
    logLevel: "silent",
    external: /^[\w@]/,
    plugins: [{ name: "mutants", load: (path) => codeByFile.get(relative(ROOT, path)) }],
    output: { dir: BUNDLE, cleanDir: true },
  });
  return mutants;
}

const { values: flags, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: "string", default: "1000" }, "harmless-seeds": { type: "string", default: "20" } },
});
const mutants = await buildMutants();
const { runnerOf, Violation } = await import(pathToFileURL(join(BUNDLE, "entry.js")));
const harmless = new Set(
  Object.entries(parse(readFileSync(join(import.meta.dirname, "harmless.yaml"), "utf8"))).flatMap(([file, byReason]) =>
    Object.values(byReason).flatMap((names) => names.map((name) => `${file} ${name}`)),
  ),
);
const runners = new Map();
for (const check of new Set([...TARGETS.values()].flat()))
  runners.set(check, { run: await runnerOf(check), unchanged: new Map() });

/** How that seed catches the mutant, if it does. A seed in which its switch would change nothing is not run. */
async function verdictOf({ id, checks }, seed) {
  const check = checks[(seed - 1) % checks.length];
  const { run, unchanged } = runners.get(check);
  if (!unchanged.has(seed)) {
    mutation.begin(-1, Number.POSITIVE_INFINITY);
    await run(seed).catch((error) => {
      throw new Error(`the unchanged protocol fails seed ${seed} of ${JSON.stringify(check)}: ${error.message}`);
    });
    unchanged.set(seed, { ...mutation });
  }
  const { differing, used } = unchanged.get(seed);
  if (!differing.has(id)) return undefined;
  mutation.begin(id, RUNAWAY_TIMES * Math.max(used, 10_000));
  return run(seed).then(
    () => undefined,
    (error) => [
      error instanceof Violation ? "violation" : error instanceof Runaway ? "runaway" : "exception",
      error.message,
    ],
  );
}

const counts = { violation: 0, exception: 0, runaway: 0, harmless: 0, survived: 0 };
const complaints = [...harmless]
  .filter((label) => !mutants.some((mutant) => mutant.label === label))
  .map((label) => `harmless.yaml names a mutant that does not exist: ${label}`);
for (const mutant of mutants) {
  const { label } = mutant;
  if (wanted.length > 0 && !wanted.some((part) => label.includes(part))) continue;
  const isHarmless = harmless.has(label);
  const lastSeed = Number(isHarmless ? flags["harmless-seeds"] : flags.seeds);
  let [seed, verdict] = [0, undefined];
  while (verdict === undefined && seed < lastSeed) verdict = await verdictOf(mutant, ++seed);
  const [outcome, message = ""] = verdict ?? [isHarmless ? "harmless" : "survived"];
  counts[outcome]++;
  if (isHarmless && verdict !== undefined) complaints.push(`harmless.yaml excuses a mutant that is caught: ${label}`);
  console.log([outcome, seed, label, message].join("\t"));
}
const caught = counts.violation + counts.exception + counts.runaway;
console.log(
  `\n${JSON.stringify(counts)}\nCaught ${caught} of the ${caught + counts.survived} that are not excused as harmless.`,
);
for (const complaint of complaints) console.error(complaint);
process.exitCode = Number(complaints.length > 0 || caught < 0.95 * (caught + counts.survived));
