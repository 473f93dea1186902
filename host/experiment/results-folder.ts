import { type FileHandle, mkdir, open, readFile, rename, rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { Document, visit } from "yaml";
import { writeWhole } from "../flash/store.js";
import { InputError } from "../kernel/errors.js";
import { csvLines } from "../report/csv.js";
import { KEYS } from "../scenario/keys.js";
import { mapPaths } from "../scenario/settings.js";
import type { Experiment } from "./experiment.js";
import { fileError } from "./files.js";

function experimentText(experiment: Experiment, directory: string): string {
  const settings = experiment.withDefaults();
  for (const [key, value] of Object.entries(settings))
    settings[key] = mapPaths(value, KEYS.get(key) ?? {}, (path) => relative(directory, path));
  const document = new Document(settings);
  visit(document, {
    Seq(_key, list) {
      list.flow = true;
    },
  });
  return document.toString({ flowCollectionPadding: false });
}

/** Where a sweep's rows go. `runs.csv` appears only once it is whole. */
export class ResultsFolder {
  private hasHeader = false;

  private constructor(
    readonly runsPath: string,
    private readonly partial: FileHandle,
  ) {}

  static async open(directory: string, experiment: Experiment): Promise<ResultsFolder> {
    const [runsPath, experimentPath] = [join(directory, "runs.csv"), join(directory, "experiment.yaml")];
    const text = experimentText(experiment, directory);
    const exists = (path: string): Promise<string | undefined> => readFile(path, "utf8").catch(() => undefined);
    const [oldText, oldRuns] = await Promise.all([exists(experimentPath), exists(runsPath)]);
    if (oldText !== text && (oldText !== undefined || oldRuns !== undefined)) {
      throw new InputError(`${directory} holds another experiment: choose another --out, or delete that folder`);
    }
    try {
      await mkdir(directory, { recursive: true });
      await writeWhole(experimentPath, text);
      return new ResultsFolder(runsPath, await open(`${runsPath}.partial`, "w"));
    } catch (error) {
      throw fileError(error, "write to", directory);
    }
  }

  async add(row: object): Promise<void> {
    await this.partial.appendFile(
      csvLines(this.hasHeader ? [Object.values(row)] : [Object.keys(row), Object.values(row)]),
    );
    this.hasHeader = true;
  }

  async close(): Promise<void> {
    await this.partial.close();
    if (this.hasHeader) await rename(`${this.runsPath}.partial`, this.runsPath);
    else await rm(`${this.runsPath}.partial`);
  }
}
