import type { Command } from "commander";
import { checkJobs } from "../experiment/pool.js";
import { repeated } from "./lists.js";

export function define(command: Command): void {
  command
    .requiredOption("--queue <url>", "The Redis that the sweep uses, as redis://...")
    .option("--jobs <count>", "Runs at a time (default: one per core)", Number)
    .option("--lab <module>", "Also serve sweeps of this lab of your own; repeatable", repeated)
    .action(async (flags: { queue: string; jobs?: number; lab?: string[] }) => {
      const jobs = checkJobs(flags.jobs);
      const { serveQueue } = await import("../experiment/queue/worker.js");
      const stop = await serveQueue(flags.queue, jobs, flags.lab ?? [], (message) => console.error(message));
      console.error(`Ready for ${jobs} ${jobs === 1 ? "run" : "runs"} at a time. Ctrl-C stops after those under way.`);
      await new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
      await stop();
    });
}
