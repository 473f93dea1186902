import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { CLI, scratchPath } from "./files.js";

/** The program's path, or "" if it is not installed. */
export const pathOf = (program) =>
  spawnSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).stdout.trim();

export const until = (condition) => vi.waitUntil(condition, { timeout: 90_000, interval: 10 });

/** Starts a program that is killed when the test ends. `output` grows with all that it prints. */
export function start(program, words, options = {}) {
  const child = spawn(program, words.map(String), options);
  const running = { child, output: "", exited: once(child, "close").then(([status]) => status) };
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => {
      running.output += text;
    });
  onTestFinished(() => void child.kill("SIGKILL"));
  return running;
}

export const startMotesim = (words, options) => start(process.execPath, [CLI, ...words], options);

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function startRedis(...words) {
  const port = await freePort();
  const redis = start("redis-server", [
    "--bind",
    "127.0.0.1",
    "--port",
    port,
    "--save",
    "",
    "--dir",
    join(scratchPath(), ".."),
    ...words,
  ]);
  await until(() => redis.output.includes("Ready to accept"));
  return { ...redis, port, url: `redis://127.0.0.1:${port}` };
}

export function journalFiles(out) {
  const journal = join(out, "journal");
  const names = existsSync(journal) ? readdirSync(journal, { recursive: true }) : [];
  return names.filter((name) => name.endsWith(".rows")).map((name) => join(journal, name));
}

export const finishedRuns = (out) =>
  journalFiles(out).reduce((count, path) => count + readFileSync(path, "utf8").split("\n").length - 1, 0);
