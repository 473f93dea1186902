import { randomUUID } from "node:crypto";
import { closeSync, createReadStream, mkdirSync, openSync, readdirSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { h32 } from "../kernel/hash.js";
import type { AnyRow } from "./subject.js";

/** Where a sweep's finished rows are kept, by run number. */
export interface Journal {
  has(run: number): boolean;
  add(run: number, row: AnyRow): void;
  get(run: number): AnyRow | undefined;
  close(): void;
}

export class MemoryJournal implements Journal {
  private readonly rows = new Map<number, AnyRow>();
  readonly has = (run: number): boolean => this.rows.has(run);
  readonly get = (run: number): AnyRow | undefined => this.rows.get(run);
  readonly add = (run: number, row: AnyRow): void => void this.rows.set(run, row);
  readonly close = (): void => {};
}

const CHECK_DIGITS = 8;

function checkOf(record: string): string {
  return h32(record).toString(16).padStart(CHECK_DIGITS, "0");
}

/**
 * Each process appends to a file of its own, a line per run: a checksum, then `[run, row]` as JSON. A line that
 * a kill or a power cut left broken fails its checksum, and its run is made again. Only the places stay in memory.
 */
export class FileJournal implements Journal {
  private readonly paths: string[] = [];
  /** By run: the index into `paths` plus one, the offset, and the length. */
  private readonly places: Float64Array;
  private readonly readers = new Map<number, number>();
  private own?: { descriptor: number; file: number; length: number };

  private constructor(
    private readonly directory: string,
    runCount: number,
  ) {
    this.places = new Float64Array(3 * runCount);
  }

  static async open(directory: string, runCount: number): Promise<FileJournal> {
    mkdirSync(directory, { recursive: true });
    const journal = new FileJournal(directory, runCount);
    for (const name of readdirSync(directory)) if (name.endsWith(".rows")) await journal.index(join(directory, name));
    return journal;
  }

  has(run: number): boolean {
    return this.places[3 * run] > 0;
  }

  add(run: number, row: AnyRow): void {
    if (this.own === undefined) {
      const path = join(this.directory, `${randomUUID()}.rows`);
      this.own = { descriptor: openSync(path, "wx"), file: this.paths.push(path), length: 0 };
    }
    const record = JSON.stringify([run, row]);
    const line = Buffer.from(`${checkOf(record)}${record}\n`);
    writeFileSync(this.own.descriptor, line);
    this.places.set([this.own.file, this.own.length, line.length], 3 * run);
    this.own.length += line.length;
  }

  get(run: number): AnyRow | undefined {
    const [file, offset, length] = this.places.subarray(3 * run, 3 * run + 3);
    if (file === 0) return undefined;
    // A thousand shards must not hold a thousand files open.
    if (this.readers.size >= 64) this.closeReaders();
    const descriptor = this.readers.get(file) ?? openSync(this.paths[file - 1], "r");
    this.readers.set(file, descriptor);
    const line = Buffer.alloc(length);
    return JSON.parse(line.toString("utf8", CHECK_DIGITS, readSync(descriptor, line, 0, length, offset)))[1];
  }

  close(): void {
    this.closeReaders();
    if (this.own !== undefined) closeSync(this.own.descriptor);
    this.own = undefined;
  }

  private closeReaders(): void {
    for (const descriptor of this.readers.values()) closeSync(descriptor);
    this.readers.clear();
  }

  private async index(path: string): Promise<void> {
    const file = this.paths.push(path);
    let offset = 0;
    // Read byte for byte, so that damage cannot shift the offsets of the lines after it.
    for await (const bytes of createInterface({ input: createReadStream(path, "latin1"), crlfDelay: 0 })) {
      const line = Buffer.from(bytes, "latin1").toString();
      const record = line.slice(CHECK_DIGITS);
      if (record !== "" && line.startsWith(checkOf(record)))
        this.places.set([file, offset, bytes.length], 3 * JSON.parse(record)[0]);
      offset += bytes.length + 1;
    }
  }
}
