// Caches in levels below an origin. A copy is good while its lease runs, and no lease outlasts the one above it.

import { type Port, type Process, withBackoff } from "../../cluster/port.js";
import { all, Bell, sleep, startTask, synced, type Task, waitFor } from "../../cluster/task.js";
import { fnv1a32 } from "../blocks/placement.js";
import type { Registers } from "./registers.js";

/** Each level that passes a fetch up adds itself, and its own time. */
type Trail = readonly (readonly [id: number, sentAt: number])[];

export type CacheMessage =
  | { readonly type: "fetch"; readonly key: string; readonly number: number; readonly trail: Trail }
  /** The lease runs from when the receiver sent its fetch. */
  | {
      readonly type: "fill";
      readonly key: string;
      readonly number: number;
      readonly trail: Trail;
      readonly value: string;
      readonly leaseS: number;
      readonly servedBy: number;
    }
  | { readonly type: "invalidate" | "invalidated"; readonly key: string; readonly number: number }
  | { readonly type: "store"; readonly key: string; readonly number: number; readonly value: string }
  | { readonly type: "stored"; readonly number: number };

type Fetch = CacheMessage & { type: "fetch" };

export interface Coherence {
  readonly leaseS: number;
  /** Without that, a lease is only a time to live, and reads may be stale. */
  readonly invalidates: boolean;
}

export const [HAS_RUN, VALUE] = ["has run", "value/"];

/** Who below may have a copy of what. */
class Holders {
  private readonly leases = new Map<string, Map<number, { endsAt: number }>>();
  private readonly onAck = new Map<number, () => void>();
  /** Leases from before a crash are unknown, and must run out. */
  private readonly knownFrom: number;

  constructor(
    private readonly port: Port<CacheMessage>,
    private readonly coherence: Coherence,
  ) {
    this.knownFrom = port.now() + (port.disk.read(HAS_RUN) ? coherence.leaseS : 0);
  }

  fill({ key, number, trail }: Fetch, value: string, leaseS: number, servedBy: number): void {
    const { port } = this;
    const [[to]] = trail.slice(-1);
    if (leaseS > 0 && this.coherence.invalidates)
      this.leases.set(
        key,
        (this.leases.get(key) ?? new Map()).set(to, {
          endsAt: Math.max(port.now() + leaseS, this.leases.get(key)?.get(to)?.endsAt ?? 0),
        }),
      );
    if (!port.disk.read(HAS_RUN)) port.disk.write(HAS_RUN, true);
    port.disk.sync(() => port.send(to, { type: "fill", key, number, trail, value, leaseS, servedBy }));
  }

  acknowledge(number: number): void {
    this.onAck.get(number)?.();
  }

  /** Until nobody below can read its copy. */
  *invalidate(key: string): Task {
    const { port } = this;
    if (!this.coherence.invalidates) return;
    if (port.now() < this.knownFrom) yield* sleep(port, this.knownFrom - port.now());
    yield* all([...(this.leases.get(key) ?? [])].map(([id, lease]) => this.recall(key, id, lease)));
  }

  private *recall(key: string, id: number, lease: { endsAt: number }): Task {
    const { port } = this;
    if (port.now() < lease.endsAt) {
      const number = port.random();
      const timers = [
        withBackoff(port, 8 * port.delayS, 256 * port.delayS, () => port.send(id, { type: "invalidate", key, number })),
      ];
      yield* waitFor((resume) => {
        this.onAck.set(number, resume);
        timers.push(port.after(lease.endsAt - port.now(), resume));
      });
      for (const timer of timers) timer.cancel();
      this.onAck.delete(number);
    }
    if (this.leases.get(key)?.get(id) === lease) this.leases.get(key)?.delete(id);
  }
}

export class Origin implements Process<CacheMessage> {
  private readonly holders: Holders;
  /** By key, how many writes are under way. It gives no lease meanwhile. */
  private readonly writing = new Map<string, number>();
  /** The stores under way. A repeat of one would only recall the same copies again. */
  private readonly storing = new Set<string>();

  /** A read takes `readS`. */
  constructor(
    private readonly port: Port<CacheMessage>,
    private readonly coherence: Coherence,
    private readonly readS: number,
  ) {
    this.holders = new Holders(port, coherence);
  }

  receive(from: number, message: CacheMessage): void {
    const { port } = this;
    if (message.type === "invalidated") this.holders.acknowledge(message.number);
    else if (message.type === "store") startTask(this.store(from, message));
    else if (message.type === "fetch")
      port.after(this.readS, () =>
        this.holders.fill(
          message,
          port.disk.read<{ value: string }>(VALUE + message.key)?.value ?? "",
          this.writing.get(message.key) ? 0 : this.coherence.leaseS,
          port.id,
        ),
      );
  }

  private *store(from: number, { key, number, value }: CacheMessage & { type: "store" }): Task {
    const { port, writing } = this;
    const stored = (): { numbers: Record<number, number> } | undefined => port.disk.read(VALUE + key);
    const isNew = (): boolean => number > (stored()?.numbers[from] ?? 0);
    const call = `${from}/${number}`;
    if (this.storing.has(call)) return;
    this.storing.add(call);
    writing.set(key, (writing.get(key) ?? 0) + 1);
    if (isNew()) yield* this.holders.invalidate(key);
    // One write, so that a crash cannot part the value from the record of its call.
    if (isNew()) port.disk.write(VALUE + key, { value, numbers: { ...stored()?.numbers, [from]: number } });
    yield* synced(port);
    writing.set(key, (writing.get(key) as number) - 1);
    this.storing.delete(call);
    port.send(from, { type: "stored", number });
  }
}

/** Keeps the most recently used keys. Each key has one of the `parents`, by its hash. */
export class Cache implements Process<CacheMessage> {
  private readonly copies = new Map<string, { value: string; endsAt: number }>();
  private readonly invalidatedAt = new Map<string, number>();
  /** The invalidations under way, by number. Passing on every repeat would multiply them at each level. */
  private readonly recalling = new Set<number>();
  private readonly holders: Holders;
  private readonly startedAt: number;

  constructor(
    private readonly port: Port<CacheMessage>,
    coherence: Coherence,
    private readonly parents: readonly number[],
    private readonly capacity: number,
  ) {
    this.holders = new Holders(port, coherence);
    this.startedAt = port.now();
  }

  /** The copy that it could serve now. It does not count as a use. */
  peek(key: string): { value: string; endsAt: number } | undefined {
    const copy = this.copies.get(key);
    return copy !== undefined && this.port.now() < copy.endsAt ? copy : undefined;
  }

  lookUp(key: string): { value: string; endsAt: number } | undefined {
    const copy = this.peek(key);
    this.copies.delete(key);
    if (copy !== undefined) this.copies.set(key, copy);
    return copy;
  }

  passUp({ key, number, trail }: Omit<Fetch, "type">): void {
    const { port, parents } = this;
    port.send(parents[fnv1a32(key) % parents.length], {
      type: "fetch",
      key,
      number,
      trail: [...trail, [port.id, port.now()]],
    });
  }

  receive(from: number, message: CacheMessage): void {
    const { port, holders, copies } = this;
    if (message.type === "fetch") {
      const copy = this.lookUp(message.key);
      if (copy === undefined) this.passUp(message);
      else holders.fill(message, copy.value, copy.endsAt - port.now(), port.id);
    } else if (message.type === "fill") {
      const { key, value, trail, leaseS } = message;
      const [[, sentAt]] = trail.slice(-1);
      // An invalidation may have overtaken it.
      const endsAt =
        sentAt > (this.invalidatedAt.get(key) ?? this.startedAt)
          ? sentAt + leaseS * (1 - 2 * port.drift)
          : Number.NEGATIVE_INFINITY;
      if (endsAt > port.now()) copies.set(key, { value, endsAt });
      if (copies.size > this.capacity) copies.delete(copies.keys().next().value as string);
      if (trail.length > 1)
        holders.fill(
          { ...message, type: "fetch", trail: trail.slice(0, -1) },
          value,
          Math.max(0, endsAt - port.now()),
          message.servedBy,
        );
    } else if (message.type === "invalidate" && !this.recalling.has(message.number)) {
      this.recalling.add(message.number);
      copies.delete(message.key);
      this.invalidatedAt.set(message.key, port.now());
      startTask(holders.invalidate(message.key), () => {
        this.recalling.delete(message.number);
        port.send(from, { ...message, type: "invalidated" });
      });
    } else if (message.type === "invalidated") holders.acknowledge(message.number);
  }
}

/** Reads through a cache of its own, and writes to the origin. It must not outlive a crash. */
export class CacheClient implements Process<CacheMessage>, Registers {
  private number = 0;
  private answer?: CacheMessage;
  private readonly answered = new Bell();

  /** `onServed` hears which process had the value of each read. */
  constructor(
    private readonly port: Port<CacheMessage>,
    private readonly cache: Cache,
    private readonly origin: number,
    private readonly retryS: number,
    private readonly onServed: (by: number) => void,
  ) {}

  receive(from: number, message: CacheMessage): void {
    this.cache.receive(from, message);
    if (
      (message.type !== "fill" && message.type !== "stored") ||
      message.number !== this.number ||
      this.answer !== undefined
    )
      return;
    this.answer = message;
    this.answered.ring();
  }

  *read(key: string): Task<string> {
    const own = this.cache.lookUp(key);
    const { value, servedBy } =
      own === undefined
        ? ((yield* this.call((number) => this.cache.passUp({ key, number, trail: [] }))) as CacheMessage & {
            type: "fill";
          })
        : { ...own, servedBy: this.port.id };
    this.onServed(servedBy);
    return value;
  }

  *write(key: string, value: string): Task {
    yield* this.call((number) => this.port.send(this.origin, { type: "store", key, number, value }));
  }

  private *call(send: (number: number) => void): Task<CacheMessage | undefined> {
    const number = ++this.number;
    this.answer = undefined;
    const timer = withBackoff(this.port, this.retryS, 16 * this.retryS, () => send(number));
    yield* this.answered.wait();
    timer.cancel();
    return this.answer;
  }
}
