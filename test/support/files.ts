import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, test } from "vitest";

export const ROOT = join(import.meta.dirname, "..", "..");
export const CLI = join(ROOT, "dist", "bundle", "cli.js");

const scratch = mkdtempSync(join(tmpdir(), "motesim-test-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
let scratchCount = 0;

/** A path that does not exist yet, in a folder that does. */
export function scratchPath(name = "file") {
  const path = join(scratch, String(scratchCount++), name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

export function fileWith(content, name = "input.txt") {
  const path = scratchPath(name);
  writeFileSync(path, content);
  return path;
}

export function readCsv(path) {
  return parse(readFileSync(path), { columns: true });
}

export function motesim(...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...words.map(String)], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  return { status, stdout, stderr };
}

/** A test that is skipped, by name, where what it needs is missing. In CI it runs regardless, and so fails. */
export function testNeeding(what, isPresent) {
  return (name, body) => test.skipIf(!isPresent && !process.env.CI)(`${name} [needs ${what}]`, body);
}

export const dataPath = (...parts) => join(process.env.MOTESIM_DATA ?? "", ...parts);
export const dataTest = testNeeding("MOTESIM_DATA", process.env.MOTESIM_DATA && existsSync(dataPath("topologies")));
