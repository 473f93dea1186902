import { join } from "node:path";
import type { Command } from "commander";
import { LocalResources } from "../experiment/local-resources.js";
import { worldFromSettings } from "../experiment/run.js";
import { runWithOutputs } from "../experiment/single-run.js";
import { runSummary } from "../report/run-summary.js";
import { KEYS } from "../scenario/keys.js";
import { type OutputFlags, printWarning } from "./output.js";
import { addScenarioFlags, settingsFrom } from "./scenario-flags.js";

type Flags = OutputFlags & { json?: boolean; pcap?: string; timelineFrom?: number };

export function define(command: Command): void {
  command
    .argument("[scenario.yaml]", "Settings; flags override them")
    .option("--json", "Print the result row as JSON")
    .option("--out <dir>", "Write runs.csv, nodes.csv, scenario.yaml and report.html here")
    .option("--pcap <file>", "Write every frame here, for Wireshark")
    .option("--timeline-from <seconds>", "Where the report's radio timeline begins (default: 0)", Number)
    .option("--force", "Replace results that are already there");
  addScenarioFlags(command, KEYS);
  command.action(async (file: string | undefined, flags: Flags) => {
    const settings = await settingsFrom(file, { ...flags }, KEYS, false);
    const resources = new LocalResources();
    const world = await worldFromSettings(settings, resources, printWarning);
    const row = await runWithOutputs(
      world,
      settings,
      resources,
      { ...flags, timelineFromS: flags.timelineFrom },
      printWarning,
    );
    console.log(flags.json ? JSON.stringify(row) : runSummary(row));
    if (flags.out !== undefined) console.error(`Wrote ${join(flags.out, "report.html")}, runs.csv and nodes.csv`);
  });
}
