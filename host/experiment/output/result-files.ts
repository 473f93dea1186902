// The files of a results folder. The journal keeps a digest of each, so that a user's edit can be told from our own work.

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sha256, writeWhole } from "../../flash/store.js";
import { isResultsFile } from "./forms.js";
import { checkReplaceable, isRemovable } from "./guard.js";

export const FILES = {
  runs: "runs.csv",
  summary: "summary.csv",
  nodes: "nodes.csv",
  rounds: "rounds.csv",
  failures: "failures.txt",
  report: "report.html",
  figures: "figures",
  detail: "detail.json.gz",
  manifest: "manifest.json",
  journal: "journal",
};
/** For the digests of a report that is rebuilt in a folder without a journal. */
const SPARE_JOURNAL = "0".repeat(16);
const MOST_NAMED = 5;

/** A long file is made twice, so that it is never whole in memory. */
type Content = Uint8Array | string | (() => Iterable<string>);

export const namesIn = (path: string): Promise<string[]> => readdir(path).catch(() => []);

/** Release 0.1 kept only the digest of runs.csv, under no name. */
const prefixOf = (name: string): string => (name === FILES.runs ? "" : `${sha256(name).slice(0, 16)}-`);
const receiptOf = (name: string, digest: string): string => `${prefixOf(name)}${digest}.written`;

async function digestOf(chunks: Iterable<Uint8Array | string> | AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

export class ResultFiles {
  /** Without `ownJournal`, digests go to whichever journal the folder has. */
  constructor(
    readonly directory: string,
    private readonly ownJournal?: string,
  ) {}

  path(name: string): string {
    return join(this.directory, name);
  }

  async journals(): Promise<string[]> {
    const names = await namesIn(this.path(FILES.journal));
    return names.filter((name) => /^[0-9a-f]{16}$/.test(name)).map((name) => this.path(join(FILES.journal, name)));
  }

  async figureNames(): Promise<string[]> {
    const names = await namesIn(this.path(FILES.figures));
    return names.filter((name) => name.endsWith(".svg")).map((name) => `${FILES.figures}/${name}`);
  }

  /** The digest comes before the file, so that a kill between the two leaves nothing that looks edited. */
  async write(name: string, content: Content): Promise<void> {
    checkReplaceable(this.path(name), isResultsFile);
    const journal = this.ownJournal ?? (await this.journals())[0] ?? this.path(join(FILES.journal, SPARE_JOURNAL));
    const digest = await digestOf(typeof content === "function" ? content() : [content]);
    await writeWhole(join(journal, receiptOf(name, digest)), "");
    await writeWhole(this.path(name), typeof content === "function" ? content() : content);
  }

  /** Says which of these files and the figures hold edits that writing would lose. Undefined if none does. */
  async describeEdits(names: readonly string[]): Promise<string | undefined> {
    const edited = await this.editedAmong([...names, ...(await this.figureNames())]);
    if (edited.length === 0) return undefined;
    const more = edited.length > MOST_NAMED ? ` and ${edited.length - MOST_NAMED} more` : "";
    return `holds ${edited.slice(0, MOST_NAMED).join(", ")}${more}, ${edited.length > 1 ? "each " : ""}changed after it was written`;
  }

  private async editedAmong(names: readonly string[]): Promise<string[]> {
    const digests = new Map<string, string>();
    for (const name of names)
      if (isRemovable(this.path(name), isResultsFile))
        digests.set(name, await digestOf(createReadStream(this.path(name))));
    const receipts = (await Promise.all((await this.journals()).map(namesIn))).flat();
    // Release 0.1 and version control leave files with no digest, which are known by their form alone.
    // The page vouches for the figures, so that an annotated copy of one counts too.
    const hasDigests = (name: string): boolean => {
      const prefix = prefixOf(dirname(name) === FILES.figures ? FILES.report : name);
      return name === FILES.runs || receipts.some((receipt) => receipt.startsWith(prefix));
    };
    return [...digests]
      .filter(([name, digest]) => hasDigests(name) && !receipts.includes(receiptOf(name, digest)))
      .map(([name]) => name);
  }
}
