import { InputError, withCommas } from "../kernel/errors.js";
import { Random } from "../kernel/random.js";
import { LinkQuality } from "../planning/link-quality.js";
import { NO_NODE, RouteForest } from "../planning/routes.js";
import { ConstantNoise, type Noise } from "../radio/noise.js";
import type { NoiseModel } from "../radio/noise-model.js";
import { PROFILES } from "../radio/profiles.js";
import { TraceNoise } from "../radio/trace-noise.js";
import { logisticPropagation, unitDiskPropagation } from "../topology/cooja-propagation.js";
import { generateLayout, isDrawnAtRandom } from "../topology/generate.js";
import { LAST_CHANNEL, type Layout } from "../topology/layout.js";
import { LinkList, type LinkTable } from "../topology/link-table.js";
import { LogNormalShadowing, type Propagation } from "../topology/propagation.js";
import { Terrain } from "../topology/terrain.js";
import type { Resources } from "./resources.js";
import { Directory, type Role, rolesOf } from "./roles.js";
import type { Scenario } from "./scenario.js";

const DEFAULT_NOISE_DBM = -105;
// Redrawing stops once it has placed this many nodes, or after `MIN_DRAWS` if that is more.
const NODES_TO_DRAW = 60_000;
const MIN_DRAWS = 5;

/** A layout with its links, noise and roles: the world before any mote is switched on. */
export class Network {
  readonly nodeCount: number;
  readonly labels: readonly string[];
  readonly directory: Directory;
  readonly roles: readonly Role[];
  readonly sinks: readonly number[];
  /** The nodes that take part and are no sink. */
  readonly sources: readonly number[];
  readonly channel: number;
  readonly noiseFloorDbm: Float64Array;
  readonly noise: Noise;
  /** By receiver, the weakest link that is kept. */
  readonly minGainDb: Float64Array;
  /** Missing where the links do not come from positions. */
  readonly terrain?: Terrain;
  readonly linksByChannel: readonly LinkTable[];
  readonly quality: LinkQuality;
  private knownRoutes?: RouteForest;

  constructor(
    readonly layout: Layout,
    scenario: Scenario,
    private readonly noiseModel: NoiseModel | undefined,
  ) {
    this.labels = layout.labels;
    this.nodeCount = layout.labels.length;
    this.directory = new Directory(layout.labels);
    this.channel = channelOf(layout, scenario);
    this.roles = rolesOf(scenario, this.directory, this.channel);
    this.sinks = [...this.roles.keys()].filter((node) => this.roles[node].isSink);
    this.sources = [...this.roles.keys()].filter((node) => this.roles[node].takesPart && !this.roles[node].isSink);

    const propagation = propagationOf(layout, scenario, this.roles);
    this.noiseFloorDbm = Float64Array.from(layout.labels, (_, node) => {
      const ownDbm = layout.noiseFloorDbm?.[node] ?? Number.NaN;
      const baseDbm =
        typeof scenario.noise === "number" ? scenario.noise : Number.isNaN(ownDbm) ? DEFAULT_NOISE_DBM : ownDbm;
      return noiseModel?.floorDbm ?? baseDbm + (propagation?.floorOffsetDb(node) ?? 0);
    });
    this.noise =
      noiseModel === undefined
        ? new ConstantNoise(this.noiseFloorDbm)
        : new TraceNoise(noiseModel, this.nodeCount, scenario.seed);

    const topPowerDbm = this.roles.reduce((top, role) => Math.max(top, role.powerDbm), Number.NEGATIVE_INFINITY);
    this.minGainDb = this.noiseFloorDbm.map((floorDbm) => floorDbm - scenario.links.cutoff_db - topPowerDbm);
    this.terrain = propagation && new Terrain(layout.positions ?? [], propagation, this.minGainDb);
    const common = (this.terrain?.allLinks() ?? layout.links)?.toTable(this.minGainDb);
    this.linksByChannel = Array.from(
      { length: LAST_CHANNEL + 1 },
      (_, channel) => common ?? (layout.trace?.firstLinks.get(channel) ?? new LinkList()).toTable(this.minGainDb),
    );
    this.quality = new LinkQuality(
      this.linksByChannel,
      this.roles,
      this.noise,
      PROFILES[scenario.radio],
      scenario.payload,
    );
  }

  /** Of the network's own channel. */
  get links(): LinkTable {
    return this.linksByChannel[this.channel];
  }

  /** Each node's least-ETX path to a sink, over the links as they stood when this was first asked for. */
  get routes(): RouteForest {
    this.knownRoutes ??= new RouteForest(this.quality).growFrom(this.sinks);
    return this.knownRoutes;
  }

  medianNoiseDbm(node: number): number {
    return this.noiseModel?.medianDbm ?? this.noiseFloorDbm[node];
  }

  cutOffSources(): number[] {
    return this.sources.filter((node) => this.routes.root[node] === NO_NODE);
  }

  isWellConnected(): boolean {
    return this.routes.weaklyJoined.length === 0 && this.cutOffSources().length === 0;
  }
}

function channelOf({ trace }: Layout, scenario: Scenario): number {
  const measured = [...(trace?.firstLinks.keys() ?? [])];
  const channel = scenario.channel ?? measured.at(-1) ?? LAST_CHANNEL;
  if (trace === undefined || measured.includes(channel)) return channel;
  throw new InputError(
    `${scenario.topology} has no measurements on channel ${channel}: choose from ${measured.join(", ")}`,
  );
}

function propagationOf(layout: Layout, { links, seed }: Scenario, roles: readonly Role[]): Propagation | undefined {
  if (layout.links !== undefined || layout.trace !== undefined) return undefined;
  const powersDbm = (): number[] => roles.map((role) => role.powerDbm);
  if (layout.unitDisk !== undefined) return unitDiskPropagation(layout.unitDisk, powersDbm());
  if (layout.logisticLoss !== undefined) return logisticPropagation(layout.logisticLoss, powersDbm());
  return new LogNormalShadowing({ ...links, ...layout.pathLoss }, layout.labels.length, seed);
}

/** Draws layouts until one is connected. Undefined if none is. */
function drawNetwork(
  scenario: Scenario,
  noiseModel: NoiseModel | undefined,
  mustConnect: boolean,
): Network | undefined {
  const { nodes: nodeCount = 0, spacing, layout } = scenario;
  const field = {
    ...layout,
    nodeCount,
    sideM: scenario.area ?? (spacing ?? 0) * Math.sqrt(nodeCount),
    spacingM: spacing,
  };
  const random = new Random(scenario.seed, "layout");
  for (let draw = 0; draw < Math.max(MIN_DRAWS, NODES_TO_DRAW / nodeCount); draw++) {
    const network = new Network(generateLayout(layout.shape, field, random), scenario, noiseModel);
    if (!mustConnect || network.isWellConnected()) return network;
  }
  return undefined;
}

function generateNetwork(scenario: Scenario, noiseModel: NoiseModel | undefined): Network {
  const connected = drawNetwork(
    scenario,
    noiseModel,
    scenario.layout.connected && isDrawnAtRandom(scenario.layout.shape),
  );
  if (connected !== undefined) return connected;
  // What such noise does to the usual network is a fair question, so it gets an answer.
  const usual =
    scenario.noise === undefined ? undefined : drawNetwork({ ...scenario, noise: undefined }, undefined, true);
  if (usual !== undefined) {
    const warnings = [
      "no layout of this field is connected under this noise, so it is the one that the seed gives without: shrink the area or spacing",
    ];
    return new Network({ ...usual.layout, warnings }, scenario, noiseModel);
  }
  const any = scenario.app === "collect" ? undefined : drawNetwork(scenario, noiseModel, false);
  if (any !== undefined) return any;
  throw new InputError(
    `no layout drawn of ${withCommas(scenario.nodes ?? 0)} nodes in this field is connected: shrink the area or spacing, or --set layout.connected=false`,
  );
}

export async function createNetwork(scenario: Scenario, resources: Resources): Promise<Network> {
  const noiseModel = typeof scenario.noise === "string" ? await resources.noiseModel(scenario.noise) : undefined;
  if (scenario.topology === undefined) return generateNetwork(scenario, noiseModel);
  const layout = await resources.layout(scenario.topology, scenario.format);
  return new Network(
    { ...layout, positions: layout.place?.(new Random(scenario.seed, "layout")) ?? layout.positions },
    scenario,
    noiseModel,
  );
}
