// Which resource a cloud's request gets.

export const REQUEST_KINDS = ["data", "visits", "storage"] as const;
export type RequestKind = (typeof REQUEST_KINDS)[number];

export interface ResourceClass {
  readonly name: string;
  readonly slots: number;
  /** Of a slot, for a second. */
  readonly price: number;
  readonly speed: Readonly<Record<RequestKind, number>>;
}

export const RESOURCE_CLASSES: readonly ResourceClass[] = [
  { name: "ordinary", slots: 4, price: 1, speed: { data: 1, visits: 1, storage: 1 } },
  { name: "high-throughput", slots: 4, price: 2, speed: { data: 1.2, visits: 3, storage: 1 } },
  { name: "high-density", slots: 8, price: 0.8, speed: { data: 0.6, visits: 0.6, storage: 1.5 } },
  { name: "special", slots: 2, price: 4, speed: { data: 4, visits: 1.2, storage: 1 } },
];

export interface Offer {
  readonly kind: ResourceClass;
  readonly used: number;
}

/** Chooses among the resources that have a free slot. */
export type CloudPolicy = <Free extends Offer>(request: RequestKind, free: readonly Free[]) => Free | undefined;

type Merit = (resource: ResourceClass, request: RequestKind) => number;

const performanceFirst: Merit = ({ speed }, request) => speed[request];
const costFirst: Merit = ({ speed, price }, request) => speed[request] / price;
const POOL: Record<RequestKind, Merit> = { data: performanceFirst, visits: performanceFirst, storage: costFirst };

function leastUsed<Free extends Offer>(free: readonly Free[]): Free | undefined {
  return free.toSorted((a, b) => a.used / a.kind.slots - b.used / b.kind.slots)[0];
}

export const CLOUD_POLICIES = {
  /** The candidates are the free resources of the best class by the request's policy. */
  pool(request, free) {
    const merits = free.map(({ kind }) => POOL[request](kind, request));
    const best = Math.max(...merits);
    return leastUsed(free.filter((_, place) => merits[place] === best));
  },
  fcfs: (_, free) => leastUsed(free),
} satisfies Record<string, CloudPolicy>;
