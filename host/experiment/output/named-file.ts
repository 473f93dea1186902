// A single file that the user names for an output.

import { createHash } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../../kernel/errors.js";
import { fileError } from "../files.js";
import { noteUse } from "./files-in-use.js";
import { checkReplaceable, type Proof } from "./guard.js";
import { hasReceipt, keepReceipt } from "./receipts.js";

/** Refuses what `NamedFile` would and touches nothing, so that a command can ask before it starts its work. */
export function checkNamedFile(path: string, force: boolean, isOurs: Proof = hasReceipt): void {
  try {
    const found = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (found?.isDirectory()) throw new InputError(`cannot write ${path}: it is a folder`);
    // A pipe or a device holds nothing to lose.
    if (found?.isFile()) checkReplaceable(path, isOurs, found);
    if (found?.isFile() && found.size > 0n && !force)
      throw new InputError(`${path} exists already: add --force to replace it`);
    let nearest = path;
    while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw fileError(error, "write", path);
  }
}

/** It is written in place, through any link, so that it may be a pipe or be read as it grows. */
export class NamedFile {
  private readonly descriptor: number;
  /** Only a regular file gets a receipt. */
  private readonly isRegular: boolean;
  private readonly hash = createHash("sha256");
  private bytes = 0;

  constructor(
    private readonly path: string,
    force: boolean,
    isOurs?: Proof,
  ) {
    try {
      // First, since "new/../file" leads to the file only once "new" exists.
      mkdirSync(dirname(path), { recursive: true });
      checkNamedFile(path, force, isOurs);
      this.descriptor = openSync(path, "w");
    } catch (error) {
      throw fileError(error, "write", path);
    }
    const opened = fstatSync(this.descriptor, { bigint: true });
    this.isRegular = opened.isFile();
    noteUse(opened, "output");
  }

  write(chunk: Uint8Array | string): void {
    try {
      writeFileSync(this.descriptor, chunk);
    } catch (error) {
      // A reader such as `head` may close the pipe early, which is no fault.
      if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw fileError(error, "write", this.path);
    }
    if (!this.isRegular) return;
    const isFirst = this.bytes === 0;
    this.hash.update(chunk);
    this.bytes += Buffer.byteLength(chunk);
    if (isFirst) keepReceipt(this.path, this.bytes, this.hash, false);
  }

  close(): void {
    closeSync(this.descriptor);
    if (this.isRegular) keepReceipt(this.path, this.bytes, this.hash, true);
  }
}

export function writeNamedFile(
  path: string,
  chunks: Iterable<Uint8Array | string>,
  force: boolean,
  isOurs?: Proof,
): void {
  const file = new NamedFile(path, force, isOurs);
  try {
    for (const chunk of chunks) file.write(chunk);
  } finally {
    file.close();
  }
}
