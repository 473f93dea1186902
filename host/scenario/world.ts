import { Setting } from "../../firmware/abi/settings.js";
import { InputError } from "../kernel/errors.js";
import { Kernel } from "../kernel/kernel.js";
import { Random } from "../kernel/random.js";
import { Trace } from "../kernel/trace.js";
import { Batteries } from "../mote/batteries.js";

import { EnergyMeter } from "../mote/energy-meter.js";
import { HARDWARE, type Hardware } from "../mote/hardware.js";
import type { Image } from "../mote/image.js";

import { Motes } from "../mote/motes.js";

import { sharedEngine } from "../mote/shared-engine.js";
import { TimedMotes } from "../mote/timed-motes.js";
import { Medium } from "../radio/medium.js";
import { PROFILES } from "../radio/profiles.js";
import type { App, Workload } from "./apps/app.js";
import { APPS } from "./apps/index.js";
import { LinkControl } from "./events/link-control.js";
import { PowerControl } from "./events/power-control.js";
import { scheduleEvents } from "./events/timeline.js";
import { Metrics } from "./metrics/metrics.js";
import { MoteConfig, operationsPerSecondOf } from "./mote-config.js";
import { createNetwork, type Network } from "./network.js";
import { checkLayers, checkOwnSettings, OwnMetrics, ownSettingsOf } from "./own-firmware.js";
import type { Resources } from "./resources.js";
import type { Role } from "./roles.js";
import type { Scenario } from "./scenario.js";

/** One scenario, built and waiting at time 0. */
export interface World {
  readonly scenario: Scenario;
  readonly kernel: Kernel;
  readonly trace: Trace;
  readonly network: Network;
  readonly motes: Motes;
  readonly meter: EnergyMeter;
  readonly batteries: Batteries;
  readonly power: PowerControl;
  readonly links: LinkControl;
  readonly workload: Workload;
  readonly metrics: Metrics;
  readonly ownMetrics: OwnMetrics;
  readonly version: string;
  /** By address. */
  readonly images: readonly Image[];
}

export async function imageOf(
  app: App,
  firmware: string | undefined,
  scenario: Scenario,
  resources: Resources,
  gatewayOf?: Network,
): Promise<Image> {
  const spec = app.image(scenario, gatewayOf);
  const image = firmware === undefined ? undefined : await resources.userImage(firmware);
  if (image !== undefined) checkLayers(image, spec.layers ?? {}, firmware ?? "");
  if (spec.app !== "gateway") return image ?? resources.bundledImage(spec);

  const { own } = image ?? {};
  if (image !== undefined && (own?.layers.setup === undefined || own.isGateway) && scenario.scheduler !== "own")
    return image;
  if (image !== undefined && own?.isGateway && own.replaced.includes("schedule")) return image;
  // A mote's module cannot plan. Our gateway stands in for it if the two speak alike.
  if (scenario.scheduler !== "own" && !own?.replaced.some((layer) => layer !== "schedule"))
    return resources.bundledImage(spec);
  throw new InputError(
    'with setup air the sink needs your own layers too: make its module with "firmware build --gateway", and name that in motes',
  );
}

async function imagesOf(app: App, network: Network, scenario: Scenario, resources: Resources): Promise<Image[]> {
  const { roles } = network;
  const imageByRole = new Map<Role, Image>();
  for (const role of new Set(roles))
    imageByRole.set(
      role,
      await imageOf(
        role.app === scenario.app ? app : APPS[role.app],
        role.firmware,
        scenario,
        resources,
        role.isSink ? network : undefined,
      ),
    );
  return roles.map((role) => imageByRole.get(role) as Image);
}

function hardwareOf({ hardware, energy, processor }: Scenario): Hardware {
  const table = HARDWARE[hardware] as Omit<Hardware, "processorActiveMa">;
  return {
    ...table,
    volts: energy.volts ?? table.volts,
    sendMa: energy.send_ma === undefined ? table.sendMa : [[Number.POSITIVE_INFINITY, energy.send_ma]],
    listenMa: energy.listen_ma ?? table.listenMa,
    idleMa: energy.idle_ma ?? table.idleMa,
    sleepMa: energy.sleep_ma ?? table.sleepMa,
    processorIdleMa: energy.processor_idle_ma ?? table.processorIdleMa,
    processorSleepMa: energy.processor_sleep_ma ?? table.processorSleepMa,
    processorActiveMa: processor === "instant" ? 0 : energy.processor_active_ma,
  };
}

async function createMotes(
  scenario: Scenario,
  network: Network,
  images: readonly Image[],
  resources: Resources,
): Promise<Motes> {
  const { seed, clock, processor } = scenario;
  const medium = new Medium(network.linksByChannel);
  const world = {
    kernel: new Kernel(),
    trace: new Trace(),
    medium,
    noise: network.noise,
    coins: new Random(seed, "reception"),
  };
  const tethered = [...(resources.tethered ?? [])];
  const options = {
    seed,
    labels: network.labels,
    images,
    engine: scenario.engine === "shared" ? sharedEngine : (await import("../mote/isolated-engine.js")).isolatedEngine,
    tethered: new Map(tethered.map(([id, maker]) => [network.directory.addressOf(id, "--tether: node"), maker])),
    profile: PROFILES[scenario.radio],
    crystal: {
      tickHz: clock.tick_hz,
      driftPpm: clock.drift_ppm,
      wanderPpm: clock.wander_ppm,
      wanderPeriodS: clock.wander_period_s,
    },
    clocks: network.roles,
    timestampJitterNs: clock.jitter_us * 1000,
  };
  if (processor === "instant") return new Motes(world, options);
  if (tethered.length > 0) throw new InputError("a tethered chip's work takes no simulated time: leave processor out");
  const timed = await Promise.all(images.map(resources.timedImage));
  return new TimedMotes(world, { ...options, images: timed }, operationsPerSecondOf(scenario));
}

export async function createWorld(given: Scenario, resources: Resources, app: App = APPS[given.app]): Promise<World> {
  app.check(given);
  const network = await createNetwork(given, resources);
  const scenario = (await app.fit?.(given, network, resources)) ?? given;
  app.check(scenario);
  const images = await imagesOf(app, network, scenario, resources);
  checkOwnSettings(scenario, images);
  const motes = await createMotes(scenario, network, images, resources);
  const { kernel, trace, medium } = motes.world;
  const workload = await app.prepare(scenario, network, motes, resources);
  const meter = new EnergyMeter(kernel, trace, network.nodeCount, hardwareOf(scenario));
  const batteries = new Batteries(
    motes,
    meter,
    Float64Array.from(network.roles, (role) => role.batteryMah),
  );
  const power = new PowerControl(motes, batteries, (node, hasRebooted) => {
    const config = new MoteConfig(scenario, network, node, hasRebooted);
    workload.configure(node, config, hasRebooted);
    if (images[node].own !== undefined)
      config.addTable(
        Setting.OwnTable,
        ownSettingsOf(images[node], scenario).map(([, value]) => value),
      );
    return config.words;
  });
  const metrics = new Metrics(scenario, network, motes, workload, meter);
  const links = new LinkControl(network, medium, trace);
  const world = {
    scenario,
    kernel,
    trace,
    network,
    motes,
    meter,
    batteries,
    power,
    links,
    workload,
    metrics,
    ownMetrics: new OwnMetrics(motes, images),
    version: resources.version,
    images,
  };
  scheduleEvents(world);
  return world;
}

/** The end may move as the run goes. */
export function runToEnd({ kernel, workload: { span } }: World): void {
  while (kernel.step(span.endNs));
  kernel.runUntil(span.endNs);
}
