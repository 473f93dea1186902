import { Argument, type Command, Option } from "commander";
import { LocalResources } from "../experiment/local-resources.js";
import { checkEnding } from "../experiment/output/endings.js";
import { withCommas } from "../kernel/errors.js";
import { drawMap } from "../report/map.js";
import { mapDataOf } from "../report/map-data.js";
import { NETWORK_WRITERS } from "../report/network-files.js";
import { factsOf, networkSummary } from "../report/network-summary.js";
import { KEYS } from "../scenario/keys.js";
import { createNetwork, type Network } from "../scenario/network.js";
import { resolveScenario } from "../scenario/scenario.js";
import { SHAPES } from "../topology/generate.js";
import { type OutputFlags, printWarning, writeOutput } from "./output.js";
import { addScenarioFlags, settingsFrom } from "./scenario-flags.js";

type Form = keyof typeof NETWORK_WRITERS;
type Flags = OutputFlags & { to?: Form; json?: boolean; set?: string[] };

const FIELD_FLAGS = ["nodes", "area", "spacing"];
const NETWORK_FLAGS = [
  ...FIELD_FLAGS,
  "seed",
  "format",
  "sink",
  "sinks",
  "radio",
  "noise",
  "channel",
  "power",
  "payload",
];

async function networkFrom(topology: string | undefined, flags: Flags): Promise<Network> {
  const scenario = resolveScenario(await settingsFrom(undefined, { ...flags, topology }, KEYS, false));
  const network = await createNetwork(scenario, new LocalResources());
  const { warnings = [], movement } = network.layout;
  for (const warning of warnings) printWarning(warning);
  if (movement !== undefined)
    printWarning(`${withCommas(movement.tracks.size)} of the nodes will move; this is the network at time 0`);
  return network;
}

function write(network: Network, form: Form, flags: Flags): Promise<void> {
  checkEnding(flags.out, form === "gains" ? "gains" : "csv");
  const { trace } = network.layout;
  if (trace !== undefined && form !== "positions")
    printWarning(
      `only the links on channel ${network.channel}${trace.updates.length > 0 ? " at time 0" : ""} are written`,
    );
  if (form === "gains" && network.links.delivery.some((share) => share < 1)) {
    printWarning(
      "a gain file cannot say what share of frames a link lets through, so its links are better than these: --to links can",
    );
  }
  return writeOutput(NETWORK_WRITERS[form](network), flags);
}

function subcommand(parent: Command, name: string, description: string, hasOutput: boolean): Command {
  const command = parent.command(name).description(description);
  if (hasOutput)
    command
      .option("--out <file>", "Write here, not to standard output")
      .option("--force", "Replace a file that exists");
  addScenarioFlags(command, new Map([...KEYS].filter(([key]) => NETWORK_FLAGS.includes(key))));
  return command;
}

const formOption = (help: string): Option => new Option("--to <form>", help).choices(Object.keys(NETWORK_WRITERS));

export function define(command: Command): void {
  subcommand(command, "generate", "Place nodes, as run would with the same flags", true)
    .addArgument(new Argument("[shape]", "Random by default").choices(SHAPES))
    .addOption(formOption("positions and links are CSV; gains is TOSSIM's (default: positions)"))
    .action(async (shape: string | undefined, flags: Flags) => {
      const set = [...(flags.set ?? []), ...(shape === undefined ? [] : [`layout.shape=${shape}`])];
      await write(await networkFrom(undefined, { ...flags, set }), flags.to ?? "positions", flags);
    });
  subcommand(command, "convert", "Write a topology file in another form", true)
    .argument("<file>", "Any format of docs/files.md")
    .addOption(
      formOption("positions and links are CSV; gains is TOSSIM's (default: links for a .csv file, else gains)"),
    )
    .action(async (file: string, flags: Flags) =>
      write(await networkFrom(file, flags), flags.to ?? (/\.csv$/i.test(flags.out ?? "") ? "links" : "gains"), flags),
    );
  subcommand(command, "describe", "Degree, depth and cut-off nodes", false)
    .argument("[file]", "A generated layout by default")
    .option("--json", "Print the figures as JSON")
    .action(async (file: string | undefined, flags: Flags) => {
      const network = await networkFrom(file, flags);
      console.log(flags.json ? JSON.stringify(factsOf(network)) : networkSummary(network));
    });
  subcommand(command, "draw", "Draw the nodes, links and routes as SVG", true)
    .argument("[file]", "A generated layout by default")
    .action(async (file: string | undefined, flags: Flags) => {
      checkEnding(flags.out, "svg");
      await writeOutput([drawMap(mapDataOf(await networkFrom(file, flags), true)).source], flags);
    });
}
