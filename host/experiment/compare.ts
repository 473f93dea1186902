import { InputError } from "../kernel/errors.js";
import { columnKey } from "../kernel/text.js";
import { type CompareOptions, type Comparison, compareTables } from "../report/compare/compare.js";
import { readResults } from "./reports.js";

export interface CompareFilesOptions extends CompareOptions {
  /** For another tool's files: by our name for a column, theirs, as in `{ yield: "PDR", seed: "Run" }`. */
  readonly columns?: Readonly<Record<string, string>>;
}

/** Each path is a runs.csv or its folder. The first is the baseline, unless `by` is given. */
export async function compare(paths: readonly string[], options: CompareFilesOptions = {}): Promise<Comparison[]> {
  const renames = new Map(
    Object.entries(options.columns ?? {}).map(([ours, theirs]) => [columnKey(theirs), columnKey(ours)]),
  );
  const tables = [];
  for (const path of paths) tables.push(await readResults(path, renames));
  for (const [theirs, ours] of renames) {
    if (!tables.some((table) => table.renamedColumns.includes(theirs)))
      throw new InputError(`no file has a column ${theirs} to take as ${ours}`);
  }
  if (tables.length === 0) throw new InputError("give the files to compare");
  return compareTables(tables, options);
}
