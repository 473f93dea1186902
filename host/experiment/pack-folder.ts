import { join } from "node:path";
import { checkSlotImage } from "../flash/slot.js";
import { decodeText } from "../kernel/text.js";
import { ResultsTable } from "../report/results-table.js";
import { Directory } from "../scenario/roles.js";
import { readInput } from "./files.js";

export const NODES_FILE = "nodes.csv";

export function slotFileOf(address: number, ending: string): string {
  return `slots/${address}.${ending}`;
}

export async function readSlotFile(path: string): Promise<Buffer> {
  const slot = Buffer.from(await readInput(path));
  checkSlotImage(slot, path);
  return slot;
}

/** The nodes of a pack, by their addresses there. */
export async function readDirectory(folder: string): Promise<Directory> {
  const path = join(folder, NODES_FILE);
  const table = new ResultsTable(decodeText(await readInput(path), path), path);
  const labels: string[] = [];
  for (const column of ["node", "address"]) table.need(column);
  table.forEachRun((row) => {
    const address = table.number(row, "address") ?? -1;
    if (address !== (address & 0xffff) || address in labels) throw table.error(row, "it needs an address of its own");
    labels[address] = table.label(row, "node");
  });
  return new Directory(Array.from(labels, (label) => label ?? ""));
}
