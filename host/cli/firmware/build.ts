import type { Command } from "commander";
import { buildProject, createProject } from "../../experiment/firmware-project.js";
import { isBuiltModule } from "../../experiment/output/forms.js";
import { writeNamedFile } from "../../experiment/output/named-file.js";
import { sha256 } from "../../flash/store.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { KEYS } from "../../scenario/keys.js";
import { shortHash } from "../../scenario/node-rows.js";
import { addScenarioFlags, settingsFrom } from "../scenario-flags.js";

type Flags = { out: string; memory?: number; debug?: boolean; gateway?: boolean; planner?: boolean };

const IMAGE_KEYS = new Map(
  [...KEYS].filter(([name]) => ["mac", "scheduler", "sync", "setup", "traffic", "buffer", "payload"].includes(name)),
);

export function defineNew(command: Command): void {
  command.argument("<dir>", "The folder to make").action(async (folder: string) => {
    await createProject(folder);
    console.log(`Wrote main.ts and firmware.yaml in ${folder}. Next: motesim firmware build, then run --firmware`);
  });
}

export function defineBuild(command: Command): void {
  command
    .argument("<source>", "A folder with main.ts, or an entry file")
    .requiredOption("--out <file>", "The .wasm file to write")
    .option("--memory <bytes>", "The mote's linear memory (default: 8192, or what --buffer needs)", Number)
    .option("--debug", "Keep assertions, so that an abort names its file and line")
    .option("--gateway", "Add the planners, for the sink under --setup air")
    .addOption(
      command
        .createOption("--planner", "Build a scheduler, for --scheduler own")
        .conflicts(["gateway", "memory", "debug"]),
    );
  addScenarioFlags(command, IMAGE_KEYS);
  command.action(async (source: string, flags: Flags) => {
    const { out } = flags;
    if (!out.endsWith(".wasm")) throw new InputError("--out must name a .wasm file");
    const settings = await settingsFrom(undefined, { ...flags }, IMAGE_KEYS, false);
    const bytes = await buildProject(source, { ...flags, settings, memoryBytes: flags.memory });
    // Building again is the usual case, so it takes no --force.
    writeNamedFile(out, [bytes], true, isBuiltModule);
    console.log(`Wrote ${out}: ${withCommas(bytes.length)} bytes, hash ${shortHash(sha256(bytes))}`);
  });
}
