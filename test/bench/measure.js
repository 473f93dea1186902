// Runs programs, and says what they cost.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..", "..");
export const CLI = join(ROOT, "dist", "bundle", "cli.js");
export const scratch = mkdtempSync(join(tmpdir(), "motesim-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const REPORT_MEMORY = join(import.meta.dirname, "report-memory.cjs");
// Loading extra certificates would slow the start of every Node process alike, and flatter a ratio.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

/** CPU time is that of the whole process, all threads and start-up included. */
export function measure(program, ...words) {
  const script = 'TIMEFORMAT="cost %R %U %S"; time "$@"';
  const options = { encoding: "utf8", env: { ...env, LC_ALL: "C" }, cwd: scratch, maxBuffer: 2 ** 30 };
  const { stdout, stderr, status } = spawnSync("bash", ["-c", script, "bash", program, ...words.map(String)], options);
  const [wallS, userS, systemS] = /cost (\S+) (\S+) (\S+)\n$/.exec(stderr).slice(1).map(Number);
  return {
    stdout,
    stderr,
    status,
    wallS,
    cpuS: userS + systemS,
    peakMb: Number(/peak KiB (\d+)/.exec(stderr)?.[1]) / 1024,
  };
}

export const node = (...words) => measure(process.execPath, "--require", REPORT_MEMORY, ...words);

export function motesim(line, expectedStatus = 0) {
  const cost = node(CLI, ...line.split(" "));
  if (cost.status !== expectedStatus) throw new Error(`motesim ${line} exited with ${cost.status}:\n${cost.stderr}`);
  return cost;
}

/** The cheapest of several tries: other work on the machine only ever adds. */
export const bestOf = (tries, run, by = "cpuS") =>
  Array.from({ length: tries }, run).reduce((a, b) => (b[by] < a[by] ? b : a));

export class Missing extends Error {}

/** Compiles a program of this folder against Debian's libns3-dev, and returns its path. */
export function ns3Program(name) {
  const program = join(scratch, name);
  if (existsSync(program)) return program;
  const libraries = ["core", "network", "mobility", "propagation", "spectrum", "lr-wpan"].map(
    (part) => `-lns3-${part}`,
  );
  try {
    execFileSync("g++", ["-O3", "-std=c++17", join(import.meta.dirname, `${name}.cc`), "-o", program, ...libraries], {
      stdio: "pipe",
    });
  } catch {
    throw new Missing("ns-3: apt install g++ libns3-dev libgsl-dev libsqlite3-dev");
  }
  return program;
}

export function dataFile(...parts) {
  const path = join(process.env.MOTESIM_DATA ?? "", ...parts);
  if (!process.env.MOTESIM_DATA || !existsSync(path)) throw new Missing(`${parts.join("/")} under MOTESIM_DATA`);
  return path;
}
