// TSCH-Sim's connections and link models, with the defaults of its source.

import { quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { EVERY_CHANNEL, isChannel, type Medium } from "../layout.js";
import { isObject, type JsonObject, listIn, member, numberIn } from "./json.js";
import {
  type ChannelLink,
  fixedLinks,
  LOWEST_FLOOR_DBM,
  logisticMedium,
  losslessGainDb,
  quietFloorsDbm,
} from "./measured.js";
import { idKey } from "./node-ids.js";
import type { Source } from "./source.js";

export interface NodeType {
  readonly name: unknown;
  readonly ids: readonly number[];
  readonly settings: JsonObject;
}

/** From each of some nodes to each of some others. */
interface Connection {
  readonly from: readonly number[];
  readonly to: readonly number[];
  readonly entry: unknown;
}

type NumberOf = (key: string, bounds: readonly [number, number], fallback: number) => number;

const RANGE_M = [1e-6, 1e9] as const;
const LEVEL_DBM = [LOWEST_FLOOR_DBM, 0] as const;

const keyOf = (name: unknown): string => idKey(typeof name === "string" ? name.trim() : quote(name));
const modelOf = ({ entry }: Connection): string =>
  member(entry, "link_quality") === undefined ? keyOf(member(entry, "link_model") ?? "fixed") : "fixed";

function connectionsOf(
  source: Source,
  root: JsonObject,
  types: readonly NodeType[],
  ids: ReadonlySet<number>,
): Connection[] {
  const idsByType = new Map(types.map((type) => [keyOf(type.name), type.ids]));
  const endOf = (entry: unknown, end: "FROM" | "TO"): readonly number[] => {
    const type = member(entry, "node_type") ?? member(entry, `${end.toLowerCase()}_node_type`);
    if (type !== undefined) return idsByType.get(keyOf(type)) ?? [];
    return [numberIn(source, entry, `${end}_ID`, [0, Number.MAX_SAFE_INTEGER])].filter((id) => ids.has(id));
  };
  const all = [
    ...types.flatMap((type) =>
      listIn(type.settings, "connections").map((entry) => ({ from: type.ids, to: endOf(entry, "TO"), entry })),
    ),
    ...listIn(root, "connections").map((entry) => ({ from: endOf(entry, "FROM"), to: endOf(entry, "TO"), entry })),
  ];
  const known = all.filter(({ from, to }) => from.length > 0 && to.length > 0);
  if (known.length < all.length)
    source.warn(
      `${withCommas(all.length - known.length)} of its connections are left out, as in TSCH-Sim: they name no node`,
    );
  return known;
}

function deliveriesOf(source: Source, entry: unknown): [channel: number, delivery: number][] {
  const byChannel = member(entry, "link_quality");
  if (!isObject(byChannel)) return [[EVERY_CHANNEL, numberIn(source, entry, "LINK_QUALITY", [0, 1], 1)]];
  return Object.keys(byChannel).map((channel) => {
    if (isChannel(Number(channel))) return [Number(channel), numberIn(source, byChannel, channel, [0, 1])];
    throw source.error(undefined, `a LINK_QUALITY is for channel ${quote(channel)}; channels are from 11 to 26`);
  });
}

function fixedMedium(source: Source, connections: readonly Connection[], ids: readonly number[]): Medium {
  const addressById = new Map(ids.map((id, address) => [id, address]));
  const groups = connections.map(({ from, to, entry }) => ({
    from,
    to,
    gainDb: losslessGainDb(numberIn(source, entry, "RSSI", [-1000, 1000], -70)),
    deliveries: deliveriesOf(source, entry),
  }));
  const channels = new Set(groups.flatMap(({ deliveries }) => deliveries.map(([channel]) => channel)));
  // A few lines may connect whole types, so the links are counted before any is made.
  if (groups.reduce((count, { from, to }) => count + from.length * to.length, 0) * channels.size > LIMITS.links)
    throw source.error(
      undefined,
      `its connections make more than ${withCommas(LIMITS.links)} links, which is the limit`,
    );
  function* eachLink(): Generator<ChannelLink> {
    for (const { from: senders, to: receivers, gainDb, deliveries } of groups)
      for (const [channel, delivery] of deliveries)
        for (const sender of senders)
          for (const receiver of receivers) {
            const [from = 0, to = 0] = [addressById.get(sender), addressById.get(receiver)];
            if (from !== to) yield { from, to, channel, gainDb, delivery };
          }
  }
  const weakestDb = groups.reduce((weakest, { gainDb }) => Math.min(weakest, gainDb), 0);
  return { ...fixedLinks(eachLink, channels), noiseFloorDbm: quietFloorsDbm(ids.length, weakestDb) };
}

function logisticLoss(numberOf: NumberOf, nodeCount: number): Medium {
  const model = {
    rangeM: numberOf("LOGLOSS_TRANSMIT_RANGE_M", RANGE_M, 200),
    sendSuccess: 1,
    edgeDbm: numberOf("LOGLOSS_RX_SENSITIVITY_DBM", LEVEL_DBM, -100),
    halfDbm: numberOf("LOGLOSS_RSSI_INFLECTION_POINT_DBM", LEVEL_DBM, -96),
    exponent: numberOf("LOGLOSS_PATH_LOSS_EXPONENT", [0, 10], 3),
    sigmaDb: numberOf("AWGN_GAUSSIAN_STD", [0, 30], 0),
  };
  return logisticMedium(model, nodeCount);
}

function unitDisk(numberOf: NumberOf): Medium {
  const rangeM = numberOf("UDGM_TRANSMIT_RANGE_M", RANGE_M, 50);
  return {
    unitDisk: {
      rangeM,
      // Unlike Cooja's, its disk includes the rim.
      interferenceM: rangeM * (1 + 1e-12),
      sendSuccess: 1,
      receiveSuccess: numberOf("UDGM_RX_SUCCESS", [0, 1], 1),
      isLossConstant: numberOf("UDGM_CONSTANT_LOSS", [0, 1], 0) > 0,
    },
  };
}

/** Whether they lead from every type to every type, so that distance alone decides. */
function joinAllTypes(connections: readonly Connection[], types: readonly NodeType[]): boolean {
  const reached = new Map(types.map(({ ids }) => [ids, new Set(ids.length > 1 ? [] : [ids])]));
  for (const { from, to } of connections) if (reached.has(to)) reached.get(from)?.add(to);
  return [...reached.values()].every(({ size }) => size === types.length);
}

/** No medium where the file states none, or a mix that has no counterpart here. `ids` go by address. */
export function mediumOfTschSim(
  source: Source,
  root: JsonObject,
  types: readonly NodeType[],
  ids: readonly number[],
): { medium?: Medium; usedKeys: readonly string[] } {
  if (member(root, "trace_file") !== undefined) return { usedKeys: [] };
  const connections = connectionsOf(source, root, types, new Set(ids));
  const isImplied = connections.length === 0 && Object.keys(root).some((key) => key.startsWith("LOGLOSS_"));
  const [model, otherModel] = new Set(isImplied ? ["logisticloss"] : connections.map(modelOf));
  const usedKeys = ["CONNECTIONS"];
  const numberOf: NumberOf = (key, bounds, fallback) => {
    // A type may have its own value, which is left out.
    if (!types.some(({ settings }) => key in settings)) usedKeys.push(key);
    return numberIn(source, root, key, bounds, fallback);
  };
  if (otherModel !== undefined) return { usedKeys: [] };
  if (model === "fixed") return { medium: fixedMedium(source, connections, ids), usedKeys };
  if (!isImplied && !joinAllTypes(connections, types)) return { usedKeys: [] };
  if (model === "logisticloss") return { medium: logisticLoss(numberOf, ids.length), usedKeys };
  return model === "udgm" ? { medium: unitDisk(numberOf), usedKeys } : { usedKeys: [] };
}
