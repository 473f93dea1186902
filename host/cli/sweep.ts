import { join } from "node:path";
import { SingleBar } from "cli-progress";
import type { Command } from "commander";
import { EXPERIMENT_KEYS, Experiment } from "../experiment/experiment.js";
import { runSweep } from "../experiment/sweep.js";
import { alignedLines, figure } from "../report/run-summary.js";
import { addScenarioFlags, printWarning, settingsFrom } from "./scenario-flags.js";

export function define(command: Command): void {
  command
    .argument("[experiment.yaml]", "Settings, any of which may be a list; flags override them")
    .requiredOption("--out <dir>", "The folder for the results")
    .option("--jobs <count>", "Worker threads (default: one per core)", Number);
  addScenarioFlags(command, EXPERIMENT_KEYS);
  command.addHelpText("after", "\nAny flag or --set key takes a comma list, such as --nodes 30,50,100.");
  command.action(async (file: string | undefined, flags: { out: string; jobs?: number }) => {
    const settings = await settingsFrom(file, flags, EXPERIMENT_KEYS, true);
    const { variedKeys } = new Experiment(settings);
    const bar = new SingleBar({
      format: "{bar} {value}/{total} runs, {eta_formatted} left",
      clearOnComplete: true,
      noTTYOutput: true,
      notTTYSchedule: 10_000,
    });
    const points = new Map<string, { runs: number; yield: number; throughput: number }>();
    await runSweep(settings, {
      out: flags.out,
      jobs: flags.jobs,
      onWarning: printWarning,
      onProgress: (finished, total) => (finished === 0 ? bar.start(total, 0) : bar.update(finished)),
      onRow(row) {
        const name = JSON.stringify(variedKeys.map((key) => String(row[key])));
        const point = points.get(name) ?? { runs: 0, yield: 0, throughput: 0 };
        points.set(name, {
          runs: point.runs + 1,
          yield: point.yield + (row.yield ?? 0),
          throughput: point.throughput + row.throughput_pps,
        });
      },
    }).finally(() => bar.stop());
    const means = [...points].map(([name, sums]) => [
      ...JSON.parse(name),
      String(sums.runs),
      figure(sums.yield / sums.runs),
      figure(sums.throughput / sums.runs),
    ]);
    console.log(alignedLines([[...variedKeys, "runs", "mean yield", "mean throughput_pps"], ...means]));
    console.log(`\nWrote ${join(flags.out, "runs.csv")}`);
  });
}
