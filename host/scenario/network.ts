import { InputError, quote, withCommas } from "../kernel/errors.js";
import { Random } from "../kernel/random.js";
import { LinkQuality } from "../planning/link-quality.js";
import { RouteForest } from "../planning/routes.js";
import { ConstantNoise, type Noise } from "../radio/noise.js";
import { PROFILES } from "../radio/profiles.js";
import { generateLayout, isDrawnAtRandom } from "../topology/generate.js";
import type { Layout } from "../topology/layout.js";
import type { LinkTable } from "../topology/link-table.js";
import { LogNormalShadowing, linksFromPositions } from "../topology/propagation.js";
import { idKey } from "../topology/read/node-ids.js";
import type { Resources } from "./resources.js";
import { DEFAULT_NOISE_DBM, type Scenario } from "./scenario.js";

// Redrawing stops once it has placed this many nodes, or after `MIN_DRAWS` if that is more.
const NODES_TO_DRAW = 60_000;
const MIN_DRAWS = 5;

/** A layout with its links and noise: the world before any mote is switched on. */
export class Network {
  readonly nodeCount: number;
  readonly labels: readonly string[];
  readonly noiseFloorDbm: Float64Array;
  readonly links: LinkTable;
  readonly noise: Noise;
  readonly quality: LinkQuality;
  readonly sink: number;
  private addressByKey?: Map<string, number>;
  private knownRoutes?: RouteForest;

  /** `draw` numbers the layouts drawn for one seed. */
  constructor(
    readonly layout: Layout,
    scenario: Scenario,
    draw: number,
  ) {
    const { links, seed } = scenario;
    this.labels = layout.labels;
    this.nodeCount = layout.labels.length;
    this.sink = scenario.sink === undefined ? 0 : this.addressOf(scenario.sink, "sink");

    const variation = hardwareVariation(links, this.nodeCount, new Random(seed, "hardware"));
    this.noiseFloorDbm = variation.floorDb.map((offsetDb, node) => {
      const ownDbm = layout.noiseFloorDbm?.[node] ?? Number.NaN;
      return (scenario.noise ?? (Number.isNaN(ownDbm) ? DEFAULT_NOISE_DBM : ownDbm)) + (layout.links ? 0 : offsetDb);
    });
    this.noise = new ConstantNoise(this.noiseFloorDbm);

    const minGainDb = this.noiseFloorDbm.map((floorDbm) => floorDbm - links.cutoff_db - scenario.power);
    const pathLoss = {
      exponent: links.exponent,
      referenceLossDb: links.reference_loss_db,
      referenceM: links.reference_m,
      shadowingDb: links.shadowing_db,
      rangeM: links.range_m,
    };
    const propagation = new LogNormalShadowing(pathLoss, variation.powerDb, seed, draw);
    this.links = (layout.links ?? linksFromPositions(layout.positions ?? [], propagation, minGainDb)).toTable(
      minGainDb,
    );
    this.quality = new LinkQuality(this.links, this.noise, PROFILES[scenario.radio], scenario.power, scenario.payload);
  }

  /** The least-ETX tree to the sink. */
  get routes(): RouteForest {
    this.knownRoutes ??= new RouteForest(this.quality).growFrom([this.sink]);
    return this.knownRoutes;
  }

  /** `role` says, in a message, what asked for the node. */
  addressOf(id: string | number, role: string): number {
    this.addressByKey ??= new Map(this.labels.map((label, address) => [idKey(label), address]));
    const address = this.addressByKey.get(idKey(String(id).trim()));
    if (address !== undefined) return address;
    throw new InputError(
      `${role} ${quote(String(id))} is not a node of the network, whose ids run from ${quote(this.labels[0])} to ${quote(this.labels.at(-1))}`,
    );
  }

  /** For a warning: the first ids, and how many more there are. */
  nameNodes(addresses: readonly number[]): string {
    const shown = addresses.slice(0, 100).map((address) => JSON.stringify(this.labels[address]).slice(1, -1));
    return (
      shown.join(", ") +
      (addresses.length > shown.length ? ` and ${withCommas(addresses.length - shown.length)} more` : "")
    );
  }
}

/** Each node's offsets of noise floor and output power, bivariate normal as in LinkLayerModel. */
function hardwareVariation(
  links: Scenario["links"],
  nodeCount: number,
  random: Random,
): Record<"floorDb" | "powerDb", Float64Array> {
  const floorSigma = Math.sqrt(links.floor_variance);
  const sharedSigma = floorSigma === 0 ? 0 : links.covariance / floorSigma;
  const ownSigma = Math.sqrt(Math.max(0, links.power_variance - sharedSigma ** 2));
  const floorDb = new Float64Array(nodeCount);
  const powerDb = new Float64Array(nodeCount);
  for (let node = 0; node < nodeCount; node++) {
    const shared = random.normal();
    floorDb[node] = floorSigma * shared;
    powerDb[node] = sharedSigma * shared + ownSigma * random.normal();
  }
  return { floorDb, powerDb };
}

function generateNetwork(scenario: Scenario, nodeCount: number): Network {
  const { shape, columns, clusters, connected } = scenario.layout;
  const sideM = scenario.area ?? (scenario.spacing ?? 0) * Math.sqrt(nodeCount);
  const field = { nodeCount, sideM, spacingM: scenario.spacing, columns, clusters };
  const random = new Random(scenario.seed, "layout");
  const maxDraws = Math.max(MIN_DRAWS, Math.ceil(NODES_TO_DRAW / nodeCount));
  for (let draw = 0; draw < maxDraws; draw++) {
    const network = new Network(generateLayout(shape, field, random), scenario, draw);
    if (!connected || !isDrawnAtRandom(shape) || network.routes.cutOffNodes().length === 0) return network;
  }
  throw new InputError(
    `none of ${withCommas(maxDraws)} layouts of ${withCommas(nodeCount)} nodes in a ${withCommas(sideM)} m field is connected: shrink the area or spacing, lower the noise, or --set layout.connected=false`,
  );
}

export async function createNetwork(scenario: Scenario, resources: Resources): Promise<Network> {
  if (scenario.topology === undefined) return generateNetwork(scenario, scenario.nodes ?? 0);
  return new Network(await resources.layout(scenario.topology, scenario.format), scenario, 0);
}
