import { readFile, rmdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { Document, visit } from "yaml";
import { sha256, writeWhole } from "../flash/store.js";
import { InputError } from "../kernel/errors.js";
import { mapPaths } from "../scenario/settings.js";
import { Experiment, experimentKeysOf } from "./experiment.js";
import { fileError } from "./files.js";
import type { Identity } from "./identity.js";
import { mapModules } from "./lab-modules.js";
import { checkFolderName } from "./output/endings.js";
import { asOneCommand } from "./output/files-in-use.js";
import { isResultsFile } from "./output/forms.js";
import { checkReplaceable, isRemovable, removeIfOurs } from "./output/guard.js";
import { FILES, namesIn, ResultFiles } from "./output/result-files.js";
import { readSettingsFile } from "./settings-file.js";
import type { Subject } from "./subject.js";

const SETTINGS_FILES = { sweep: "experiment.yaml", run: "scenario.yaml" };
/** Beside the settings, the manifest and the folders. */
const OUTPUTS = {
  sweep: [FILES.runs, FILES.summary, FILES.failures, FILES.report],
  run: [FILES.runs, FILES.nodes, FILES.rounds, FILES.detail, FILES.report],
};
const ALL_OUTPUTS = [...new Set(Object.values(OUTPUTS).flat())];
const FORMAT_VERSION = 1;
const DIFFERENCES: Record<keyof Identity | "kind", string> = {
  kind: "another command",
  settings: "other settings",
  input_files: "other input files or firmware",
  build: "another version of motesim",
};

type Kind = keyof typeof SETTINGS_FILES;

/** Every default filled in, and paths as seen from the folder. */
function settingsText(experiment: Experiment, kind: Kind, directory: string): string {
  const entries = Object.entries(experiment.withDefaults()).map(([key, value]) => {
    if (kind === "run" && (key === "seeds" || key === "seed")) return ["seed", experiment.seeds[0]];
    const fromFolder = (path: string): string => `./${relative(directory, path)}`.replace(/^\.\/(?=\.\.\/)/, "");
    return [key, key === "lab" ? mapModules(value, fromFolder) : mapPaths(value, experiment.schemaOf(key), fromFolder)];
  });
  const document = new Document(Object.fromEntries(entries), { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, list) {
      list.flow = true;
    },
  });
  return document.toString({ flowCollectionPadding: false });
}

/** The folder of one experiment, or of one run. */
export class ResultsFolder extends ResultFiles {
  private constructor(
    directory: string,
    private readonly kind: Kind,
    /** Named after the identity, so that not even a race can mix two experiments' rows. */
    readonly journalDirectory: string,
  ) {
    super(directory, journalDirectory);
  }

  /** Takes a folder that is new or holds this very experiment. With `force`, it clears another's results first. */
  static async claim(
    directory: string,
    kind: Kind,
    experiment: Experiment,
    identity: Identity,
    force: boolean,
  ): Promise<ResultsFolder> {
    checkFolderName(directory);
    const folder = new ResultsFolder(
      directory,
      kind,
      join(directory, FILES.journal, sha256(JSON.stringify(identity)).slice(0, 16)),
    );
    const manifest = { version: FORMAT_VERSION, kind, ...identity };
    const settingsPath = folder.path(SETTINGS_FILES[kind]);
    const text = settingsText(experiment, kind, directory);
    try {
      const hasSettings = (await folder.read(SETTINGS_FILES[kind])) !== undefined;
      // The user may keep the file that the sweep is made from, comments and all, beside its results.
      const keepsSettings = hasSettings && (await saysTheSame(settingsPath, text, kind, directory, experiment.subject));
      const stored = await folder.read(FILES.manifest);
      const isNew = force || stored === undefined;
      const writesSettings = !hasSettings || (isNew && !keepsSettings);
      // Before anything is cleared, and before a refusal that would advise --force.
      for (const name of [...OUTPUTS[kind], FILES.manifest, ...(writesSettings ? [SETTINGS_FILES[kind]] : [])])
        checkReplaceable(folder.path(name), isResultsFile);
      if (force) await folder.clear();
      else if (stored !== undefined) folder.checkManifest(stored, manifest);
      else folder.checkUnused(hasSettings && !keepsSettings ? SETTINGS_FILES[kind] : undefined);
      if (!force) await folder.checkUnedited();

      if (isNew) await writeWhole(folder.path(FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`);
      if (writesSettings) await writeWhole(settingsPath, text);
      return folder;
    } catch (error) {
      throw fileError(error, "write to", directory);
    }
  }

  /** Again before the results are written, since a file may be edited while the runs go on. */
  async checkUnedited(): Promise<void> {
    const edits = await this.describeEdits(OUTPUTS[this.kind]);
    if (edits !== undefined) throw this.refusal(edits);
  }

  private read(name: string): Promise<Buffer | undefined> {
    return readFile(this.path(name)).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
  }

  private refusal(reason: string): InputError {
    return new InputError(`${this.directory} ${reason}: choose another --out, or add --force to replace it`);
  }

  private checkManifest(storedBytes: Buffer, manifest: Record<string, unknown>): void {
    let stored: Record<string, unknown> | null = null;
    try {
      stored = JSON.parse(String(storedBytes));
    } catch {}
    if (stored?.version !== FORMAT_VERSION)
      throw this.refusal(`holds a ${FILES.manifest} that this motesim did not write`);
    const [, difference] = Object.entries(DIFFERENCES).find(([field]) => stored[field] !== manifest[field]) ?? [];
    if (difference !== undefined) throw this.refusal(`holds another experiment, made with ${difference}`);
  }

  private checkUnused(strangeSettings: string | undefined): void {
    // Another shard of this sweep may have claimed the folder a moment ago; its journal is no stranger's.
    const found = strangeSettings ?? ALL_OUTPUTS.find((name) => isRemovable(this.path(name), isResultsFile));
    if (found !== undefined) throw this.refusal(`holds another experiment's ${found}`);
  }

  /** Figures are cleared as the new ones are drawn. */
  private async clear(): Promise<void> {
    for (const directory of await this.journals()) {
      for (const name of await namesIn(directory)) removeIfOurs(join(directory, name), isResultsFile);
      // It stays if the user keeps something in it.
      await rmdir(directory).catch(() => {});
    }
    for (const name of [...ALL_OUTPUTS, FILES.manifest]) removeIfOurs(this.path(name), isResultsFile);
  }
}

async function saysTheSame(
  path: string,
  text: string,
  kind: Kind,
  directory: string,
  subject: Subject,
): Promise<boolean> {
  try {
    // This look does not make the file an input.
    const settings = await asOneCommand(() => readSettingsFile(path, experimentKeysOf(subject)));
    return settingsText(new Experiment(settings, subject), kind, directory) === text;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
