import { existsSync } from "node:fs";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { writeWhole } from "../flash/store.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { decodeText, errorIn } from "../kernel/text.js";
import type { Report } from "../report/page.js";
import { ResultsTable } from "../report/results-table.js";
import type { RunDetail } from "../report/run/detail.js";
import { Summary } from "../report/sweep/summary.js";
import { fileError, readInput } from "./files.js";
import { FILES } from "./results-folder.js";

// Marks a figure as ours, so that one of the user's in the same folder is never cleared.
const FIGURE_MARK = "<!-- drawn by motesim -->\n";

/** `path` is a CSV file, or a folder with a runs.csv. */
export async function readResults(path: string, renames?: ReadonlyMap<string, string>): Promise<ResultsTable> {
  const found = await stat(path).catch((error) => Promise.reject(fileError(error, "read", path)));
  const file = found.isDirectory() ? join(path, FILES.runs) : path;
  return new ResultsTable(decodeText(await readInput(file, LIMITS.resultsFileBytes), file), path, renames);
}

async function writeReport(directory: string, { html, figures }: Report): Promise<void> {
  const folder = join(directory, FILES.figures);
  for (const name of await readdir(folder).catch((): string[] => [])) {
    const content = name.endsWith(".svg") ? await readFile(join(folder, name), "utf8") : "";
    if (content.endsWith(FIGURE_MARK)) await rm(join(folder, name), { force: true });
  }
  for (const { name, svg } of figures) await writeWhole(join(folder, `${name}.svg`), svg.source + FIGURE_MARK);
  await writeWhole(join(directory, FILES.report), html);
}

/** From runs.csv alone, so that it works on any release's folder, and on a file that has been edited. */
export async function writeSweepReport(directory: string): Promise<Summary> {
  const summary = new Summary(await readResults(join(directory, FILES.runs)));
  const failures = await readFile(join(directory, FILES.failures), "utf8").catch(() => "");
  const { sweepReport } = await import("../report/sweep/sweep-report.js");
  await writeWhole(join(directory, FILES.summary), summary.csv());
  await writeReport(directory, sweepReport(summary, failures.match(/^ {2}to repeat it:/gm)?.length ?? 0));
  return summary;
}

export async function writeRunReport(directory: string, detail: RunDetail): Promise<void> {
  const { runReport } = await import("../report/run/run-report.js");
  await writeReport(directory, runReport(detail));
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
export async function report(directory: string): Promise<string> {
  const [detailPath, runsPath] = [FILES.detail, FILES.runs].map((name) => join(directory, name));
  if (!existsSync(detailPath) && !existsSync(runsPath)) {
    const isUnfinished = existsSync(join(directory, FILES.journal));
    throw new InputError(
      `${directory} has no ${FILES.runs}${isUnfinished ? ": repeat its sweep, without --shard, to finish it" : ""}`,
    );
  }
  try {
    if (existsSync(detailPath)) await writeRunReport(directory, await readDetail(detailPath));
    else await writeSweepReport(directory);
  } catch (error) {
    throw fileError(error, "write to", directory);
  }
  return join(directory, FILES.report);
}
