import type { Command } from "commander";
import { type CheckResult, checkLabs, type Finding } from "../experiment/lab-check.js";
import { runOneLab } from "../experiment/lab-runs.js";
import { type Labs, loadLabs } from "../experiment/lab-subject.js";
import { repeatCommand } from "../experiment/repeat-command.js";
import { InputError, RunError, withCommas } from "../kernel/errors.js";
import { alignedLines, figure } from "../report/format.js";
import { describeDefault, describeValues } from "../scenario/keys.js";
import { LABS } from "../scenario/labs/bundled.js";
import { type LabRow, Violation } from "../scenario/labs/run.js";
import { COMMON_KEYS, MESH_KEYS } from "../scenario/labs/schema.js";
import { seconds } from "./lists.js";
import { printWarning } from "./output.js";
import { addScenarioFlags, labFrom, settingsFrom } from "./scenario-flags.js";

interface Flags {
  lab?: string;
  set?: string[];
  json?: boolean;
  keys?: boolean;
  allowCode?: boolean;
  check?: number;
  jobs?: number;
  diagram?: string;
  answer?: string;
  diagramFrom?: number;
  force?: boolean;
}

function listLabs(isJson: boolean): string {
  const labs = [...LABS.values()].map(({ name, summary, tolerates }) => ({ name, summary, tolerates }));
  return isJson
    ? JSON.stringify(labs)
    : `${alignedLines(labs.map(({ name, summary }) => [name, summary]))}\n\n"motesim lab NAME --keys" lists a lab's settings.`;
}

function listKeys({ keys }: Labs): string {
  const own = [...keys].filter(([name]) => !COMMON_KEYS.has(name) && !MESH_KEYS.has(name));
  const lines = own.map(
    ([name, key]) =>
      `${name}: ${describeValues(key)} (default: ${describeDefault(key) || "none"})\n  ${key.description}`,
  );
  return `${lines.join("\n")}\n\ndocs/labs.md has the keys of every lab.`;
}

function describeRow({ lab, nodes, network, seed, version: _, ...metrics }: LabRow): string {
  const shown = Object.entries(metrics).flatMap(([name, value]) =>
    value === null ? [] : [[name, typeof value === "number" ? figure(value) : value]],
  );
  return `${lab}, ${nodes} nodes on ${network}, seed ${seed}\n\n${alignedLines(shown)}`;
}

function describeCheck({ lab, seeds, faults_injected, violations, totals, reached }: CheckResult): string {
  const counts = Object.entries({ faults_injected, ...totals }).map(([name, count]) => [name, withCommas(count)]);
  const states = Object.entries(reached).map(([name, count]) => [name, count === 0 ? "never" : withCommas(count)]);
  return [
    `${lab}: ${withCommas(seeds)} seeds, ${withCommas(violations)} with a violation`,
    alignedLines(counts),
    ...(states.length === 0 ? [] : ["Seeds that reached each rare state", alignedLines(states)]),
  ].join("\n\n");
}

function describeFinding({ seed, violation, replay, shrunk }: Finding): string {
  const lines = [`seed ${seed}: ${violation}`, `  to replay it: ${replay}`];
  if (shrunk !== undefined)
    lines.push(
      `  it takes ${shrunk.faults.length} of that run's ${shrunk.faults_before} random faults:`,
      ...shrunk.faults.map((fault) => `    ${fault}`),
      `  then, ${shrunk.violation}`,
      `  to replay that: ${shrunk.replay}`,
    );
  return lines.join("\n");
}

export function define(command: Command): void {
  command
    .argument("[name]", "A lab, a module with your own, or a YAML file of settings; without it, list the labs")
    .option("--lab <name>", "The lab, in place of the one that the file names")
    .option("--allow-code", "Run the module that the file names as its lab")
    .option("--keys", "List the lab's own settings")
    .option("--json", "Print the result as JSON")
    .option("--check <count>", "Run so many seeds, each with its own random faults", Number)
    .option("--jobs <count>", "Worker threads for --check (default: one per core)", Number)
    .option("--diagram <file>", "Draw the run as a space-time diagram (SVG)")
    .option("--diagram-from <seconds>", "Where the diagram begins (default: 0)", seconds)
    .option("--answer <file>", "Write the rows that a job works out here (CSV)")
    .option("--force", "Replace a file that motesim wrote there")
    .option("--nodes <count>", "Its processes or replicas");
  addScenarioFlags(
    command,
    new Map([...COMMON_KEYS, ...MESH_KEYS].filter(([name]) => name !== "lab")),
    "Any of the lab's keys; repeatable. docs/labs.md lists them",
  );
  command.action(async (name: string | undefined, given: Flags) => {
    const isFile = /\.(ya?ml|json)$/i.test(name ?? "");
    const flags = { ...given, lab: isFile ? given.lab : (name ?? given.lab) };
    const { file, lab } = await labFrom(isFile ? name : undefined, flags);
    if (lab === undefined) {
      if (name !== undefined || Object.keys(given).some((flag) => flag !== "json"))
        throw new InputError('name a lab: "motesim lab" lists them');
      return console.log(listLabs(flags.json ?? false));
    }
    if ([lab.value].flat().length > 1) throw new InputError("only a sweep takes a list of labs");
    const labs = await loadLabs(lab);
    if (flags.keys) return console.log(listKeys(labs));
    const settings = await settingsFrom(file, flags, labs.keys, false);
    const { check: seeds, jobs, diagram, diagramFrom: diagramFromS, answer, force, json } = flags;
    if (seeds === undefined) {
      const row = await runOneLab(labs, settings, {
        diagram,
        diagramFromS,
        answer,
        force,
        onWarning: printWarning,
      }).catch((error) => {
        if (!(error instanceof Violation)) throw error;
        if (json) console.log(JSON.stringify({ ...error.row, violations: 1, violation: error.message }));
        throw new RunError(`${error.message}\n  to replay it: ${repeatCommand(labs, settings)}`);
      });
      return console.log(json ? JSON.stringify({ ...row, violations: 0 }) : describeRow(row));
    }
    if ((diagram ?? answer) !== undefined)
      throw new InputError("--diagram and --answer are for one run, not for --check");
    const result = await checkLabs(labs, settings, { seeds, jobs, onWarning: printWarning }, true);
    const { totals, reached, found, ...counts } = result;
    console.log(json ? JSON.stringify({ ...counts, ...totals, reached, found }) : describeCheck(result));
    if (found.length > 0) throw new RunError(found.map(describeFinding).join("\n"));
  });
}
