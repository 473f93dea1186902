import { createReadStream, fstatSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Bytes } from "../flash/store.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { noteUse } from "./output/files-in-use.js";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  ENOTDIR: "part of its path is a file",
  EEXIST: "part of its path is a file",
  ELOOP: "its symbolic links form a loop",
  EACCES: "permission is denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

/** Turns a failure of the file system into a message about the user's path. */
export function fileError(error: unknown, action: string, path: string): unknown {
  const { code, syscall, message } = error as NodeJS.ErrnoException;
  return syscall === undefined ? error : new InputError(`cannot ${action} ${path}: ${REASONS[code ?? ""] ?? message}`);
}

function tooLarge(path: string, maxBytes: number, when: string): InputError {
  return new InputError(`${path} is larger than ${maxBytes / 2 ** 20} MiB${when}, which is the limit`);
}

function unzip(bytes: Bytes, path: string, maxBytes: number): Bytes {
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(path, maxBytes, " once unzipped");
    throw new InputError(`${path} is a damaged gzip file (${(error as Error).message})`);
  }
}

/** Reads a user's file, gzipped or not. It may be a pipe, so the limit is kept while reading. */
export async function readInput(path: string, maxBytes: number = LIMITS.fileBytes): Promise<Bytes> {
  const chunks: Buffer[] = await createReadStream(path, { end: maxBytes, highWaterMark: 2 ** 20 })
    .on("open", (descriptor) => noteUse(fstatSync(descriptor, { bigint: true }), "input"))
    .toArray()
    .catch((error) => Promise.reject(fileError(error, "read", path)));
  const bytes = Buffer.concat(chunks);
  if (bytes.length > maxBytes) throw tooLarge(path, maxBytes, "");
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? unzip(bytes, path, maxBytes) : bytes;
}

/** Paths in a file are relative to that file. */
export function besideFile(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}
