import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Queue } from "bullmq";
import { expect, onTestFinished, test } from "vitest";
import { connect, queueName } from "../../../host/experiment/queue/redis.js";
import { fileWith, motesim, readCsv, scratchPath, testNeeding } from "../../support/files.js";
import { finishedRuns, freePort, pathOf, startMotesim, startRedis, until } from "../../support/processes.js";
import { buildFixture, cliqueFile } from "../../support/worlds.js";

const redisTest = testNeeding("redis-server", pathOf("redis-server"));
const runsOf = (out) => readFileSync(join(out, "runs.csv"), "utf8");

async function startWorker(url, ...flags) {
  const worker = startMotesim(["worker", "--queue", url, "--jobs", 1, ...flags], { cwd: dirname(scratchPath()) });
  await until(() => worker.output.includes("Ready"));
  return worker;
}

async function openQueue(port) {
  const queue = new Queue(await queueName(), { connection: { host: "127.0.0.1", port } }).on("error", () => {});
  onTestFinished(() => queue.close());
  return queue;
}

redisTest("two workers, one killed mid-run, give the runs.csv of one machine", async () => {
  const flags = ["--nodes", "30,60", "--scheduler", "bst,sat", "--seeds", 10];
  const [local, out] = [scratchPath(), scratchPath()];
  motesim("sweep", ...flags, "--out", local);
  const { url } = await startRedis();
  const [doomed, survivor] = await Promise.all([startWorker(url), startWorker(url)]);
  const sender = startMotesim(["sweep", ...flags, "--queue", url, "--out", out]);
  await until(() => doomed.output.includes("serving") && finishedRuns(out) >= 4);
  doomed.child.kill("SIGKILL");
  expect(finishedRuns(out)).toBeLessThan(40);
  expect(await sender.exited, sender.output).toBe(0);
  expect(runsOf(out)).toBe(runsOf(local));
  survivor.child.kill("SIGTERM");
  expect(await survivor.exited).toBe(0);
});

redisTest("a lab of one's own goes to the worker that has the same module, which runs its own copy", async () => {
  const source = (answer) => `export default {
    name: "own", nodes: { kind: "whole", usual: 1, range: [1, 1], description: "" }, settings: {}, tolerates: [],
    start: () => ({ busyS: 1, isDone: () => true, finish: () => ({ answer: ${answer}, module: import.meta.url }) }),
  };`;
  const [sent, same, other] = [1, 1, 2].map((answer) => {
    return fileWith(source(answer), "own.mjs");
  });
  const { url } = await startRedis();
  await Promise.all([startWorker(url, "--lab", other), startWorker(url, "--lab", same)]);
  const out = scratchPath();
  const sender = startMotesim(["sweep", "--lab", sent, "--seeds", 6, "--queue", url, "--out", out]);
  expect(await sender.exited, sender.output).toBe(0);
  expect(readCsv(join(out, "runs.csv"))).toMatchObject(Array(6).fill({ answer: "1", module: `file://${same}` }));
});

redisTest("a suspended sweep gets its rows though their events, and some finished jobs, are gone", async () => {
  const flags = ["--nodes", 5, "--area", 30, "--packets", 2, "--seeds", 8];
  const [local, out] = [scratchPath(), scratchPath()];
  motesim("sweep", ...flags, "--out", local);
  const { url, port } = await startRedis();
  const queue = await openQueue(port);
  const sender = startMotesim(["sweep", ...flags, "--queue", url, "--out", out]);
  // By this warning it has long since looked at each job once.
  await until(() => sender.output.includes("no worker"));
  sender.child.kill("SIGSTOP");
  await startWorker(url);
  await until(async () => (await queue.getCompletedCount()) === 8);
  // What another sweep's traffic and the passing of an hour do.
  await queue.trimEvents(0);
  expect(await queue.clean(0, 2, "completed")).toHaveLength(2);
  sender.child.kill("SIGCONT");
  await until(() => sender.child.exitCode !== null);
  expect(await sender.exited, sender.output).toBe(0);
  expect(runsOf(out)).toBe(runsOf(local));
});

redisTest("a sweep that was suspended until Redis forgot it says so, and goes on when repeated", async () => {
  const out = scratchPath();
  const { url, port } = await startRedis();
  const queue = await openQueue(port);
  const words = ["sweep", "--nodes", 5, "--area", 30, "--seeds", 3, "--queue", url, "--out", out];
  const sender = startMotesim(words);
  await until(async () => (await queue.getWaitingCount()) === 3);
  sender.child.kill("SIGSTOP");
  const redis = await connect(url);
  onTestFinished(() => redis.disconnect());
  await redis.del(await redis.keys("*:bundle:*"));
  await startWorker(url);
  await until(async () => (await queue.getFailedCount()) === 3);
  sender.child.kill("SIGCONT");
  expect(await sender.exited).toBe(1);
  expect(sender.output).toMatch(/error: Redis has lost this sweep's jobs.*repeat the command/);
  expect(sender.output).not.toContain("a run failed");
  expect(await startMotesim(words).exited).toBe(0);
});

redisTest("input files and firmware travel with the jobs, and a password stays out of sight", async () => {
  const home = dirname(scratchPath());
  cpSync(cliqueFile(4), join(home, "site.txt"));
  cpSync(await buildFixture("misbehave"), join(home, "mine.wasm"));
  const flags = ["sweep", "--app", "beacon", "--topology", "site.txt", "--firmware", "mine.wasm", "--payload", "10,28"];
  const { port } = await startRedis("--requirepass", "hunter2");
  const url = `redis://:hunter2@127.0.0.1:${port}`;
  const worker = await startWorker(url);
  const senders = [
    ["--out", "local"],
    ["--out", "remote", "--queue", url],
    ["--out", "refused", "--queue", url.replace("hunter2", "hunter3")],
  ].map((more) => startMotesim([...flags, ...more], { cwd: home }));
  expect(await Promise.all(senders.map((sender) => sender.exited))).toEqual([1, 1, 1]);
  expect(runsOf(join(home, "remote"))).toBe(runsOf(join(home, "local")));
  expect(senders[1].output).toMatch(/a run failed: mote 1 at .* trapped/);
  expect(senders[2].output).toMatch(/cannot use Redis at .*WRONGPASS/);
  expect([worker, ...senders].map((one) => one.output).join()).not.toContain("hunter");
});

test("a Redis that is not there is named at once", async () => {
  const { status, stderr } = motesim("worker", "--queue", `redis://127.0.0.1:${await freePort()}`);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: cannot use Redis at 127.0.0.1:\d+: .*ECONNREFUSED.*\n$/);
});
