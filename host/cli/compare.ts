import { type Command, InvalidArgumentError, Option } from "commander";
import { compare } from "../experiment/compare.js";
import { formatFor } from "../experiment/output/endings.js";
import { RunError } from "../kernel/errors.js";
import { readLoneNumber } from "../kernel/numbers.js";
import { COMPARISON_WRITERS, gateFailures } from "../report/compare/output.js";
import { commaList } from "./lists.js";
import { type OutputFlags, printWarning, writeOutput } from "./output.js";

type Format = keyof typeof COMPARISON_WRITERS;

interface Flags extends OutputFlags {
  by?: string;
  baseline?: string;
  metric?: string[];
  group?: string[];
  column?: Record<string, string>;
  format?: Format;
  failBelow?: number;
  failAbove?: number;
}

const FORMATS = Object.keys(COMPARISON_WRITERS) as Format[];

function columnPair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, ours, theirs] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (ours === undefined) throw new InvalidArgumentError("It takes ours=theirs, such as yield=PDR.");
  return { ...earlier, [ours]: theirs };
}

function ratio(text: string): number {
  if (readLoneNumber(text) >= 0) return readLoneNumber(text);
  throw new InvalidArgumentError("It takes a ratio, such as 0.95.");
}

export function define(command: Command): void {
  command
    .argument("<files...>", "runs.csv files or their folders; the first is the baseline")
    .option("--by <column>", "Compare the values of this column within one file")
    .option("--baseline <value>", "The value of --by to compare against (default: the first)")
    .option("--metric <columns>", "What to compare (default: yield,throughput_pps)", commaList)
    .option("--group <columns>", "Another tool's settings: only runs that agree in them are compared", commaList)
    .option(
      "--column <ours=theirs>",
      "Take another tool's column as one of ours, such as seed=Run; repeatable",
      columnPair,
    )
    .addOption(new Option("--format <name>", "By default a table, or what --out's ending says").choices(FORMATS))
    .option("--out <file>", "Write here, not to standard output")
    .option("--force", "Replace a file that motesim wrote there")
    .option("--fail-below <ratio>", "Exit 1 if any ratio is below this", ratio)
    .option("--fail-above <ratio>", "Exit 1 if any ratio is above this, for costs such as energy", ratio)
    .action(async (files: string[], flags: Flags) => {
      const { by, baseline, metric, group, column } = flags;
      const format = formatFor(flags.out, flags.format === undefined ? FORMATS : [flags.format]);
      const comparisons = await compare(files, {
        by,
        baseline,
        metrics: metric,
        group,
        columns: column,
        onWarning: printWarning,
      });
      await writeOutput([COMPARISON_WRITERS[format](comparisons)], flags);
      const failures = gateFailures(comparisons, flags.failBelow, flags.failAbove);
      if (failures.length > 0) throw new RunError(failures.slice(0, 20).join("\n       "));
    });
}
