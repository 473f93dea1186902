import { join } from "node:path";
import type { Command } from "commander";
import { readDirectory, readSlotFile, slotFileOf } from "../../experiment/pack-folder.js";
import { DEFAULT_BAUD } from "../../flash/port.js";
import { flashAll } from "../../flash/upload.js";
import { InputError, RunError } from "../../kernel/errors.js";
import { printable } from "../../kernel/text.js";
import { commaList } from "../lists.js";

type Flags = { port: string[]; node?: string[]; baud: number };

/** For each port, what it gets and from which file. */
async function uploadsOf(source: string, { port: ports, node: ids }: Flags): Promise<{ name: string; file: string }[]> {
  if (/\.(?:bin|hex|uf2|wasm)$/i.test(source)) {
    if (ports.length > 1 || ids !== undefined)
      throw new InputError("a slot image is for one node: for more, name the pack's folder");
    return [{ name: source, file: source }];
  }
  const directory = await readDirectory(source);
  const addresses =
    ids?.map((id) => directory.addressOf(id, "--node")) ?? [...directory.labels.keys()].slice(0, ports.length);
  if (addresses.length !== ports.length)
    throw new InputError(`there are ${ports.length} ports for ${addresses.length} nodes: give one node for each port`);
  if (new Set(addresses).size < addresses.length)
    throw new InputError("--node names a node twice, and two motes must not share an address");
  return addresses.map((address) => ({
    name: `node ${printable(directory.labels[address])}`,
    file: join(source, slotFileOf(address, "bin")),
  }));
}

export function defineFlash(command: Command): void {
  command
    .argument("[pack]", "The folder that pack wrote, or one slot's .bin file", ".")
    .requiredOption("--port <devices>", "Serial devices; repeatable, or with commas", commaList)
    .option("--node <ids>", "The node for each port (default: the pack's nodes, from the first)", commaList)
    .option("--baud <rate>", "The line's speed", Number, DEFAULT_BAUD)
    .action(async (source: string, flags: Flags) => {
      const { port: ports, baud } = flags;
      if (!(Number.isInteger(baud) && baud > 0)) throw new InputError("--baud must be a whole number, such as 115200");
      if (new Set(ports).size < ports.length) throw new InputError("--port names a device twice");
      const uploads = await uploadsOf(source, flags);
      const slots = await Promise.all(uploads.map(({ file }) => readSlotFile(file)));
      const faults = await flashAll(new Map(ports.map((port, index) => [port, slots[index]])), baud);
      for (const [index, port] of ports.entries())
        console.log(
          `${port}: ${uploads[index].name} ${faults.has(port) ? `failed: ${faults.get(port)}` : "is verified and running"}`,
        );
      if (faults.size > 0)
        throw new RunError(
          `${faults.size} of ${ports.length} uploads failed; a board keeps its old firmware until the new one is whole`,
        );
    });
}
