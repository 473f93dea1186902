import { join } from "node:path";
import { SingleBar } from "cli-progress";
import type { Command } from "commander";
import { EXPERIMENT_KEYS, experimentKeysOf } from "../experiment/experiment.js";
import { subjectFor } from "../experiment/subject.js";
import { runSweep, type SweepOptions } from "../experiment/sweep.js";
import { InputError, withCommas } from "../kernel/errors.js";
import { alignedLines } from "../report/format.js";
import { starvationNote, summaryRows } from "../report/sweep/summary-table.js";
import { loadNote, printWarning } from "./output.js";
import { addScenarioFlags, labFrom, settingsFrom } from "./scenario-flags.js";

const MAX_PRINTED_POINTS = 60;

function shardOf(text: string): SweepOptions["shard"] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  return { index: Number(index), count: Number(count) };
}

export function define(command: Command): void {
  command
    .argument("[experiment.yaml]", "Settings, any of which may be a list; flags override them")
    .requiredOption("--out <dir>", "The folder for the results; repeat the command to resume")
    .option(
      "--lab <name>",
      "Sweep a lab in place of a network of motes; it takes the keys that 'motesim lab NAME --keys' lists",
    )
    .option("--allow-code", "Run the modules that the file names as its labs")
    .option("--network <name>", "For a lab: lan or mesh")
    .option("--force", "Replace results that motesim wrote there")
    .option("--jobs <count>", "Worker threads (default: one per core)", Number)
    .option("--shard <I/N>", "Make only part I of N; the same sweep without --shard merges them", shardOf)
    .option("--queue <url>", "Hand the runs to motesim workers, through Redis at redis://...");
  addScenarioFlags(command, EXPERIMENT_KEYS);
  command.addHelpText(
    "after",
    "\nAny flag or --set key takes a comma list, such as --nodes 30,50,100, or a range, such as --nodes 10:100:10.",
  );
  command.action(async (path: string | undefined, flags: SweepOptions & { out: string; lab?: string }) => {
    const { file, lab } = await labFrom(path, flags);
    const keys = experimentKeysOf(await subjectFor(lab));
    for (const name of Object.keys(flags))
      if ((name === "network" || EXPERIMENT_KEYS.has(name)) && !keys.has(name))
        throw new InputError(`--${name} is ${lab === undefined ? "for a lab" : "not for this lab"}`);
    const settings = await settingsFrom(file, { ...flags }, keys, true);
    const bar = new SingleBar({
      format: "[{bar}] {value}/{total} runs, {left} left",
      clearOnComplete: true,
      noTTYOutput: true,
      notTTYSchedule: 10_000,
    });
    let startMs = 0;
    const onProgress = (finished: number, total: number): void => {
      if (finished === 0) {
        startMs = performance.now();
        bar.start(total, 0, { left: "? s" });
        return;
      }
      const leftS = Math.ceil((((performance.now() - startMs) / finished) * (total - finished)) / 1000);
      bar.update(finished, {
        left:
          leftS < 120
            ? `${leftS} s`
            : leftS < 7200
              ? `${Math.round(leftS / 60)} min`
              : `${(leftS / 3600).toFixed(1)} h`,
      });
      if (finished === total) bar.stop();
    };
    const { out, force, jobs, shard, queue } = flags;
    const { runsMade, runsResumed, summary } = await runSweep(settings, {
      out,
      force,
      jobs,
      shard,
      queue,
      onProgress,
      onWarning: printWarning,
    }).finally(() => bar.stop());

    if (runsResumed > 0)
      console.error(`${withCommas(runsResumed)} runs were in ${out} already; made ${withCommas(runsMade)} more`);
    if (summary === undefined) {
      console.log(
        `Shard ${shard?.index}/${shard?.count} is done. Once all are, repeat the sweep without --shard to merge them.`,
      );
      return;
    }
    console.log(
      alignedLines(
        summaryRows(
          summary,
          lab !== undefined
            ? summary.headline
            : summary.valuesOf("app").join() === "sync"
              ? ["sync_error_us", "sync_converge_s", "frames_sent"]
              : ["yield", "throughput_pps"],
          MAX_PRINTED_POINTS,
        ),
      ),
    );
    if (summary.points.length > MAX_PRINTED_POINTS)
      console.log(`and ${withCommas(summary.points.length - MAX_PRINTED_POINTS)} more`);
    const starvation = starvationNote(summary);
    if (starvation !== undefined) console.log(`\n${starvation}`);
    console.log(
      `\nMeans ± 95% intervals. Wrote ${join(out, "runs.csv")}, summary.csv and report.html${loadNote(settings)}`,
    );
  });
}
