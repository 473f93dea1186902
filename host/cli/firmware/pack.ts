import type { Command } from "commander";
import { LocalResources } from "../../experiment/local-resources.js";
import { worldFromSettings } from "../../experiment/run.js";
import { InputError, quote, suggest, withCommas } from "../../kernel/errors.js";
import { APPS } from "../../scenario/apps/index.js";
import { KEYS } from "../../scenario/keys.js";
import { allowsForWork } from "../../scenario/mote-config.js";
import { resolveScenario } from "../../scenario/scenario.js";
import { printWarning } from "../output.js";
import { addScenarioFlags, settingsFrom } from "../scenario-flags.js";

type Flags = { out: string; address: number; family?: number; force?: boolean } & Record<string, unknown>;

/** The flags that a name stands for. */
function flagsOf(image: string): Record<string, string> {
  const name = image.toLowerCase();
  if (name.endsWith(".wasm")) return { firmware: image };
  if (name === "gateway") return { app: "collect", setup: "air" };
  if (Object.hasOwn(APPS, name)) return { app: name };
  throw new InputError(
    `unknown image ${quote(image)}: name a .wasm file, or ${suggest(name, [...Object.keys(APPS), "gateway"])}`,
  );
}

export function definePack(command: Command): void {
  command
    .argument("<image>", "collect, gateway, beacon, saturate, sync, or a .wasm file")
    .argument("[scenario.yaml]", "The run's settings; flags override them")
    .requiredOption("--out <dir>", "The folder to write")
    .addOption(
      command
        .createOption("--address <number>", "Of the first slot in flash, for .hex and .uf2")
        .argParser(Number)
        .default(0x30000, "0x30000"),
    )
    .option("--family <number>", "The chip's UF2 family id", Number)
    .option("--force", "Replace a pack that is already there");
  addScenarioFlags(command, KEYS);
  command.action(async (image: string, file: string | undefined, flags: Flags) => {
    const implied = flagsOf(image);
    const clash = Object.keys(implied).find((name) => flags[name] !== undefined && flags[name] !== implied[name]);
    if (clash !== undefined)
      throw new InputError(`the image ${quote(image)} and --${clash} disagree: leave the flag out`);
    const settings = await settingsFrom(file, { ...flags, ...implied }, KEYS, false);
    if (!settings.has("processor") && allowsForWork(resolveScenario(settings))) {
      settings.set("processor", { value: "wasm2c" });
      printWarning(
        "this MAC's timing allows for a board's work, as under --processor wasm2c: name the runtime if it is another",
      );
    }
    const world = await worldFromSettings(settings, new LocalResources(), printWarning);
    const names = await (await import("../../experiment/pack.js")).pack(world, flags, printWarning);
    const images = [...names].map(([{ bytes }, name]) => `${name} (${withCommas(bytes.length)} bytes)`);
    console.log(
      `Wrote ${flags.out}: ${images.join(" and ")}, and slots for ${withCommas(world.network.nodeCount)} nodes`,
    );
  });
}
