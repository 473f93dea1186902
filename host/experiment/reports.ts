import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { decodeText, errorIn } from "../kernel/text.js";
import type { Report } from "../report/page.js";
import { ResultsTable } from "../report/results-table.js";
import type { RunDetail } from "../report/run/detail.js";
import { Summary } from "../report/sweep/summary.js";
import { fileError, readInput } from "./files.js";
import { asOneCommand } from "./output/files-in-use.js";
import { FIGURE_MARK, isResultsFile } from "./output/forms.js";
import { checkReplaceable, removeIfOurs } from "./output/guard.js";
import { FILES, writeResult } from "./results-folder.js";
import { type WarningHandler, warnOnConsole } from "./run.js";

/** `path` is a CSV file, or a folder with a runs.csv. */
export async function readResults(path: string, renames?: ReadonlyMap<string, string>): Promise<ResultsTable> {
  const found = await stat(path).catch((error) => Promise.reject(fileError(error, "read", path)));
  const file = found.isDirectory() ? join(path, FILES.runs) : path;
  return new ResultsTable(decodeText(await readInput(file, LIMITS.resultsFileBytes), file), path, renames);
}

async function writeReport(directory: string, { html, figures }: Report, onWarning: WarningHandler): Promise<void> {
  await writeResult(join(directory, FILES.report), html);
  const folder = join(directory, FILES.figures);
  for (const name of await readdir(folder).catch((): string[] => []))
    if (name.endsWith(".svg")) removeIfOurs(join(folder, name), isResultsFile);
  for (const { name, svg } of figures) {
    // The names are known only now, and a file in the way is no reason to fail a finished run.
    await writeResult(join(folder, `${name}.svg`), svg.source + FIGURE_MARK).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      onWarning(`one figure is only in ${FILES.report}, since ${error.message}`);
    });
  }
}

/** From runs.csv alone, so that it works on any release's folder, and on a file that has been edited. */
export async function writeSweepReport(directory: string, onWarning: WarningHandler): Promise<Summary> {
  const summary = new Summary(await readResults(join(directory, FILES.runs)));
  const failures = await readFile(join(directory, FILES.failures), "utf8").catch(() => "");
  const { sweepReport } = await import("../report/sweep/sweep-report.js");
  checkReplaceable(join(directory, FILES.report), isResultsFile);
  await writeResult(join(directory, FILES.summary), summary.csv());
  await writeReport(directory, sweepReport(summary, failures.match(/^ {2}to repeat it:/gm)?.length ?? 0), onWarning);
  return summary;
}

export async function writeRunReport(directory: string, detail: RunDetail, onWarning: WarningHandler): Promise<void> {
  const { runReport } = await import("../report/run/run-report.js");
  await writeReport(directory, runReport(detail), onWarning);
}

async function readDetail(path: string): Promise<RunDetail> {
  const text = decodeText(await readInput(path, LIMITS.resultsFileBytes), path);
  const { detailSchema } = await import("../report/run/detail.js");
  try {
    return detailSchema.parse(JSON.parse(text));
  } catch {
    throw errorIn(path, undefined, "it is damaged, or from a later motesim: repeat the run from scenario.yaml");
  }
}

/** Rebuilds a results folder's report and figures, and returns the report's path. */
export async function report(
  directory: string,
  { onWarning = warnOnConsole }: { onWarning?: WarningHandler } = {},
): Promise<string> {
  const [detailPath, runsPath] = [FILES.detail, FILES.runs].map((name) => join(directory, name));
  if (!existsSync(detailPath) && !existsSync(runsPath)) {
    const isUnfinished = existsSync(join(directory, FILES.journal));
    throw new InputError(
      `${directory} has no ${FILES.runs}${isUnfinished ? ": repeat its sweep, without --shard, to finish it" : ""}`,
    );
  }
  try {
    await asOneCommand(async () => {
      if (existsSync(detailPath)) await writeRunReport(directory, await readDetail(detailPath), onWarning);
      else await writeSweepReport(directory, onWarning);
    });
  } catch (error) {
    throw fileError(error, "write to", directory);
  }
  return join(directory, FILES.report);
}
