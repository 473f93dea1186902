import type { Command } from "commander";
import { report } from "../experiment/reports.js";
import { printWarning } from "./output.js";

export function define(command: Command): void {
  command
    .argument("<dir>", "The --out folder of a sweep or a run")
    .option("--force", "Replace a report, figure or summary that you have edited")
    .action(async (directory: string, { force }: { force?: boolean }) => {
      console.log(`Wrote ${await report(directory, { onWarning: printWarning, force })}`);
    });
}
