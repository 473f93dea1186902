// Which server gets a request. Servers are counted from 0 here.

import { md5 } from "@noble/hashes/legacy.js";

export interface Pool {
  readonly capacities: readonly number[];
  /** Those that pass their health checks. Never empty. */
  readonly healthy: readonly number[];
  /** From their latest response times. */
  readonly loadRatios: readonly number[];
}

export type WebPolicy = (pool: Pool, address: string) => number;

/** In seconds: an idle server's response time, that at which it begins to waver, and that at which it stalls. */
export interface Thresholds {
  readonly baseS: number;
  readonly criticalS: number;
  readonly stallS: number;
}

const BETA = 2;
const POINTS_PER_SERVER = 160;

export function loadRatioOf(responseS: number, { baseS, criticalS, stallS }: Thresholds): number {
  const timeS = Math.min(stallS, Math.max(baseS, responseS));
  return (timeS - baseS) / (stallS - baseS) + (Math.max(0, timeS - criticalS) / (stallS - criticalS)) ** BETA;
}

function pointsOf(text: string): number[] {
  const digest = md5(new TextEncoder().encode(text));
  return [0, 4, 8, 12].map((offset) => new DataView(digest.buffer, digest.byteOffset).getUint32(offset, true));
}

function roundRobin(): WebPolicy {
  let last = -1;
  return ({ healthy }) => {
    last = healthy.find((server) => server > last) ?? healthy[0];
    return last;
  };
}

/** The smooth kind, which spreads each server's turns evenly. */
function weighted(capacities: readonly number[]): WebPolicy {
  const credits = capacities.map(() => 0);
  return ({ healthy }) => {
    for (const server of healthy) credits[server] += capacities[server];
    const chosen = healthy.reduce((best, server) => (credits[server] > credits[best] ? server : best));
    for (const server of healthy) credits[chosen] -= capacities[server];
    return chosen;
  };
}

/** A ring of 2³² places, with points in proportion to capacity. */
export function hashRing(capacities: readonly number[]): WebPolicy {
  const meanCapacity = capacities.reduce((a, b) => a + b) / capacities.length;
  const ring = capacities
    .flatMap((capacity, server) =>
      Array.from({ length: Math.max(1, Math.round((POINTS_PER_SERVER * capacity) / meanCapacity / 4)) }, (_, group) =>
        pointsOf(`server ${server}-${group}`),
      )
        .flat()
        .map((point) => ({ point, server })),
    )
    .sort((a, b) => a.point - b.point);
  const placeOf = new Map<string, number>();
  const firstFrom = (own: number): number =>
    Math.max(
      0,
      ring.findIndex(({ point }) => point >= own),
    );
  return ({ healthy }, address) => {
    let place = placeOf.get(address) ?? firstFrom(pointsOf(address)[0]);
    placeOf.set(address, place);
    while (!healthy.includes(ring[place].server)) place = (place + 1) % ring.length;
    return ring[place].server;
  };
}

/** Overrules a choice whose load ratio is above the cluster's, for the least loaded server. */
function withFeedback(first: WebPolicy): WebPolicy {
  return (pool, address) => {
    const { healthy, capacities, loadRatios } = pool;
    const chosen = first(pool, address);
    const excess = healthy.reduce(
      (sum, server) => sum + capacities[server] * (loadRatios[chosen] - loadRatios[server]),
      0,
    );
    return excess > 0
      ? healthy.reduce((least, server) => (loadRatios[server] < loadRatios[least] ? server : least))
      : chosen;
  };
}

export const WEB_POLICIES = {
  chmdc: (capacities) => withFeedback(hashRing(capacities)),
  mdc: (capacities) => withFeedback(weighted(capacities)),
  wrr: weighted,
  "round-robin": roundRobin,
  random:
    (_, random) =>
    ({ healthy }) =>
      healthy[Math.floor(random() * healthy.length)],
} satisfies Record<string, (capacities: readonly number[], random: () => number) => WebPolicy>;
