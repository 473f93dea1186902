import type { Command } from "commander";
import { LocalResources } from "../../experiment/local-resources.js";
import { checkEnding } from "../../experiment/output/endings.js";
import { worldFromSettings } from "../../experiment/run.js";
import { readSerialLogs } from "../../experiment/serial-log.js";
import { csvTable } from "../../report/csv.js";
import { KEYS } from "../../scenario/keys.js";
import { type OutputFlags, printWarning, writeOutput } from "../output.js";
import { addScenarioFlags, settingsFrom } from "../scenario-flags.js";

export function defineLog(command: Command): void {
  command
    .argument("<captures...>", "The raw serial output of one run, a file for each gateway")
    .option("--scenario <file>", "The settings that the firmware was packed with; flags override them")
    .option("--out <file>", "Write the CSV here, not to standard output")
    .option("--force", "Replace a file that motesim wrote there");
  addScenarioFlags(command, KEYS);
  command.action(async (captures: string[], flags: OutputFlags & { scenario?: string }) => {
    checkEnding(flags.out, "csv");
    const settings = await settingsFrom(flags.scenario, { ...flags }, KEYS, false);
    const world = await worldFromSettings(settings, new LocalResources(), printWarning);
    await writeOutput([csvTable([await readSerialLogs(captures, world, printWarning)])], flags);
  });
}
