import { join } from "node:path";
import type { Command } from "commander";
import { LocalResources } from "../experiment/local-resources.js";
import { worldFromSettings } from "../experiment/run.js";
import { runWithOutputs } from "../experiment/single-run.js";
import type { Chip } from "../flash/tether.js";
import { InputError, quote } from "../kernel/errors.js";
import { runSummary } from "../report/run-summary.js";
import { KEYS } from "../scenario/keys.js";
import { starvedNamesOf } from "../scenario/sources.js";
import { repeated, seconds } from "./lists.js";
import { loadNote, type OutputFlags, printWarning } from "./output.js";
import { addScenarioFlags, settingsFrom } from "./scenario-flags.js";

type Flags = OutputFlags & { json?: boolean; pcap?: string; serial?: string; tether?: string[]; timelineFrom?: number };

async function tetherChips(pairs: readonly string[], { tethered }: LocalResources): Promise<Chip[]> {
  const chips = new Map<string, Chip>();
  for (const pair of pairs) {
    const [, node, device] = /^(.+?)=(.+)$/.exec(pair) ?? [];
    if (node === undefined)
      throw new InputError(`--tether takes node=device, such as 3=/dev/pts/4, not ${quote(pair)}`);
    if (tethered.has(node) || chips.has(device)) throw new InputError("--tether names a node or a device twice");
    const chip = await (await import("../flash/tether.js")).Chip.open(device);
    chips.set(device, chip);
    tethered.set(node, chip.createCore);
  }
  return [...chips.values()];
}

export function define(command: Command): void {
  command
    .argument("[scenario.yaml]", "Settings; flags override them")
    .option("--json", "Print the result row as JSON")
    .option("--out <dir>", "Write runs.csv, nodes.csv, scenario.yaml and report.html here")
    .option("--pcap <file>", "Write every frame here, for Wireshark")
    .option("--serial <file>", "Write the motes' serial output here, for firmware log")
    .option("--tether <node=device>", "Run that mote on the QEMU board at that serial device; repeatable", repeated)
    .option("--timeline-from <seconds>", "Where the report's radio timeline begins (default: 0)", seconds)
    .option("--force", "Replace results that motesim wrote there");
  addScenarioFlags(command, KEYS);
  command.action(async (file: string | undefined, flags: Flags) => {
    const settings = await settingsFrom(file, { ...flags }, KEYS, false);
    const resources = new LocalResources();
    const chips = await tetherChips(flags.tether ?? [], resources);
    try {
      const world = await worldFromSettings(settings, resources, printWarning);
      const outputs = { ...flags, timelineFromS: flags.timelineFrom };
      const row = await runWithOutputs(world, settings, resources, outputs, printWarning);
      console.log(flags.json ? JSON.stringify(row) : runSummary(row, starvedNamesOf(world)) + loadNote(settings));
    } finally {
      for (const chip of chips) chip.close();
    }
    if (flags.out !== undefined) console.error(`Wrote ${join(flags.out, "report.html")}, runs.csv and nodes.csv`);
  });
}
