import { expect, onTestFinished } from "vitest";
import { Cluster } from "../../host/cluster/cluster.js";
import { Lan } from "../../host/cluster/lan.js";
import { Kernel } from "../../host/kernel/kernel.js";
import { CellRig, checkLab, LockClient, runLab, startTask } from "../../host/labs.js";

const QUIET = { onWarning() {} };

export const lab = (name, settings) => runLab(name, settings, QUIET);

/** In this thread, so that a planted bug takes part. */
export const check = (name, seeds, settings = {}) => checkLab(name, settings, { seeds, jobs: 1, ...QUIET });

export function clusterOf(
  processCount,
  { seed = 1, driftPpm = 100, serviceS = 0, queueLimit = 10_000, wiring, ...noise } = {},
) {
  const options = {
    seed,
    driftPpm,
    syncS: 0.005,
    processCount,
    serviceS,
    queueLimit,
    queueingS: serviceS,
    noise: { loss: 0, duplication: 0, reordering: 0, ...noise },
  };
  return new Cluster(new Lan(new Kernel(), seed, 0.0015, wiring), options);
}

/** Starts processes that note the `n` of each message that they get. */
export function startAll(cluster, wrap = (program) => program) {
  const [ports, heard] = [[], cluster.ids.map(() => [])];
  for (const id of cluster.ids)
    cluster.start(
      id,
      wrap((port) => {
        ports[id - 1] = port;
        return { receive: (_from, { n }) => heard[id - 1].push(n) };
      }),
    );
  return { ports, heard };
}

export const pass = (cluster, seconds) => cluster.kernel.runUntil(cluster.kernel.nowNs + Math.round(seconds * 1e9));

/** Runs the cluster until the task ends. It throws if that takes longer. */
export function finish(cluster, task, seconds = 300) {
  const outcomes = [];
  startTask(task, (value) => outcomes.push(value));
  const lastNs = cluster.kernel.nowNs + seconds * 1e9;
  while (outcomes.length === 0 && cluster.kernel.step(lastNs));
  if (outcomes.length === 0) throw new Error("the task is still waiting");
  return outcomes[0];
}

/** A cell, and clients on demand. `client.heard` lists its session's events. */
export function cellOf({ shards = 1, proxies = 0, seed = 1, ...options } = {}) {
  const cluster = clusterOf(40, { seed });
  const rig = new CellRig(cluster, "local", { nodes: 5, shards, proxies }, options);
  const join = (principal, to = rig) => {
    const [id] = cluster.take(1, "client");
    const heard = [];
    let client = null;
    cluster.start(id, (port) => {
      client = new LockClient(port, to.cellFor(id), { principal, onSession: (event) => heard.push(event) });
      return client;
    });
    return Object.assign(client, { id, heard });
  };
  return {
    cluster,
    rig,
    join,
    does: (task, seconds) => finish(cluster, task, seconds),
    wait: (seconds) => pass(cluster, seconds),
  };
}

/** Replaces a method until the test ends. `body` gets the original first. */
export function plant(Class, method, body) {
  const original = Class.prototype[method];
  expect(original).toBeTypeOf("function");
  onTestFinished(() => {
    Class.prototype[method] = original;
  });
  Class.prototype[method] = function (...values) {
    return body.call(this, original.bind(this), ...values);
  };
}

/** The first violation among so many seeds. */
export async function firstViolation(name, settings, seeds) {
  for (let seed = 1; seed <= seeds; seed++) {
    const violation = await lab(name, { faults: "random", seed, ...settings }).then(
      () => undefined,
      (error) => error.message,
    );
    if (violation !== undefined) return violation;
  }
  return "none";
}
