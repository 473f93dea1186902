import { withCommas } from "../kernel/errors.js";
import { Kernel } from "../kernel/kernel.js";
import { Random } from "../kernel/random.js";
import { Trace } from "../kernel/trace.js";
import type { Engine } from "../mote/core.js";
import type { Image } from "../mote/image.js";
import { isolatedEngine } from "../mote/isolated-engine.js";
import { Motes } from "../mote/motes.js";
import { sharedEngine } from "../mote/shared-engine.js";
import { Medium } from "../radio/medium.js";
import { PROFILES } from "../radio/profiles.js";
import type { Workload } from "./apps/app.js";
import { APPS } from "./apps/index.js";
import { Metrics } from "./metrics/metrics.js";
import { MoteConfig } from "./mote-config.js";
import { createNetwork, type Network } from "./network.js";
import type { Resources } from "./resources.js";
import type { Scenario } from "./scenario.js";

const ENGINES: Record<Scenario["engine"], Engine> = { shared: sharedEngine, isolated: isolatedEngine };

/** One scenario, built and waiting at time 0. */
export interface World {
  readonly scenario: Scenario;
  readonly kernel: Kernel;
  readonly trace: Trace;
  readonly network: Network;
  readonly motes: Motes;
  readonly workload: Workload;
  readonly metrics: Metrics;
  readonly warnings: readonly string[];
  readonly version: string;
  readonly firmwareHash: string;
}

export function imageOf(scenario: Scenario, resources: Resources): Promise<Image> {
  if (scenario.firmware !== undefined) return resources.userImage(scenario.firmware);
  return resources.bundledImage(APPS[scenario.app].image(scenario));
}

function warningsOf(scenario: Scenario, network: Network, { cutOff, slots }: Workload): string[] {
  const warnings: string[] = [];
  const warnOf = (nodes: readonly number[], lack: string): void => {
    const subject = nodes.length === 1 ? "1 node has" : `${withCommas(nodes.length)} nodes have`;
    if (nodes.length > 0) warnings.push(`${subject} ${lack}: ${network.nameNodes(nodes)}`);
  };
  if (cutOff !== undefined) warnOf(cutOff.nodes, cutOff.lack);
  const jammed = [...network.labels.keys()].filter((node) => network.noiseFloorDbm[node] >= scenario.csma.cca_dbm);
  warnOf(jammed, "noise above csma.cca_dbm, so never a clear channel");
  if (slots !== undefined && slots.unschedulable > 0) {
    warnings.push(
      `no schedule meets the deadline or hop limit for ${slots.unschedulable} of the tasks; they go best-effort`,
    );
  }
  return warnings;
}

export async function createWorld(scenario: Scenario, resources: Resources): Promise<World> {
  const { seed, clock } = scenario;
  const app = APPS[scenario.app];
  app.check(scenario);
  const network = await createNetwork(scenario, resources);
  const image = await imageOf(scenario, resources);
  const kernel = new Kernel();
  const trace = new Trace();
  const motes = new Motes(
    { kernel, trace, medium: new Medium(network.links), noise: network.noise, coins: new Random(seed, "reception") },
    {
      seed,
      labels: network.labels,
      images: network.labels.map(() => image),
      engine: ENGINES[scenario.engine],
      profile: PROFILES[scenario.radio],
      crystal: {
        tickHz: clock.tick_hz,
        driftPpm: clock.drift_ppm,
        wanderPpm: clock.wander_ppm,
        wanderPeriodS: clock.wander_period_s,
      },
      timestampJitterNs: clock.jitter_us * 1000,
    },
  );
  const workload = await app.prepare(scenario, network, motes, resources);
  const metrics = new Metrics(scenario, motes, workload);
  kernel.at(0, () => {
    for (const { address } of motes.all) {
      const config = new MoteConfig(scenario, address, true);
      workload.configure(address, config);
      motes.boot(address, config.words);
    }
  });
  const warnings = warningsOf(scenario, network, workload);
  return {
    scenario,
    kernel,
    trace,
    network,
    motes,
    workload,
    metrics,
    warnings,
    version: resources.version,
    firmwareHash: image.hash.slice(0, 16),
  };
}
