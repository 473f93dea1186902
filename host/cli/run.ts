import type { Command } from "commander";
import { LocalResources } from "../experiment/local-resources.js";
import { runToEnd, worldFromSettings } from "../experiment/run.js";
import { runSummary } from "../report/run-summary.js";
import { KEYS } from "../scenario/keys.js";
import { addScenarioFlags, printWarning, settingsFrom } from "./scenario-flags.js";

export function define(command: Command): void {
  command.argument("[scenario.yaml]", "Settings; flags override them").option("--json", "Print the result row as JSON");
  addScenarioFlags(command, KEYS);
  command.action(async (file: string | undefined, flags: { json?: boolean }) => {
    const row = runToEnd(
      await worldFromSettings(await settingsFrom(file, flags, KEYS, false), new LocalResources(), printWarning),
    );
    console.log(flags.json ? JSON.stringify(row) : runSummary(row));
  });
}
