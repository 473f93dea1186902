import type { Command } from "commander";
import { report } from "../experiment/reports.js";
import { printWarning } from "./output.js";

export function define(command: Command): void {
  command.argument("<dir>", "The --out folder of a sweep or a run").action(async (directory: string) => {
    console.log(`Wrote ${await report(directory, { onWarning: printWarning })}`);
  });
}
