// All that a process can do. A protocol has no other way out, so the same one runs on any network.

/** Plain data. Once it is sent or written, nobody may change it. */
export interface Message {
  readonly type: string;
}

export interface Timer {
  cancel(): void;
}

/** Writes are seen at once. A crash loses, from some point on, those that no finished `sync` covers. */
export interface Disk {
  read<Value>(key: string): Value | undefined;
  /** Undefined deletes the key. */
  write(key: string, value: unknown): void;
  keys(prefix: string): string[];
  sync(done: () => void): void;
}

export interface Port<Sent extends Message = Message> {
  /** From 1. */
  readonly id: number;
  /** The longest that a message takes while nothing is wrong. Time-outs are multiples of it. */
  readonly delayS: number;
  /** The longest that a disk's `sync` takes. */
  readonly syncS: number;
  /** No clock's rate is further than this share from the truth. */
  readonly drift: number;
  readonly disk: Disk;
  /** This process's clock, in seconds from an unknown start. */
  now(): number;
  /** Overhead, such as an ack or a repeat, is carried like any message but not counted as one. */
  send(to: number, message: Sent, isOverhead?: boolean): void;
  /** By this process's clock. A crash cancels it. */
  after(seconds: number, action: () => void): Timer;
  /** In [0, 1). */
  random(): number;
  /** A mark on the space-time diagram. */
  note(label: string): void;
}

export interface Process<Received extends Message = Message> {
  receive(from: number, message: Received): void;
}

/** Called at the start, and again after each crash with the same disk. */
export type Program<Spoken extends Message = Message> = (port: Port<Spoken>) => Process<Spoken>;

export const NO_TIMER: Timer = { cancel(): void {} };

export function pick<Item>(source: Pick<Port, "random">, items: readonly Item[]): Item {
  return items[Math.floor(source.random() * items.length)];
}

/** A wait with that mean, as between random arrivals. */
export function randomWaitS(source: Pick<Port, "random">, meanS: number): number {
  return -meanS * Math.log(1 - source.random());
}

/** Repeats `action`, the first time after one interval. */
export function every(port: Pick<Port, "after">, seconds: number, action: () => void): Timer {
  const tick = (): void => {
    timer = port.after(seconds, tick);
    action();
  };
  let timer = port.after(seconds, tick);
  return { cancel: () => timer.cancel() };
}

/** Calls `attempt` at once and then ever less often, until it is cancelled. It is told how many came before. */
export function withBackoff(
  port: Pick<Port, "after" | "random">,
  firstS: number,
  longestS: number,
  attempt: (earlier: number) => void,
): Timer {
  let timer = NO_TIMER;
  const tick = (earlier: number): void => {
    const waitS = Math.min(longestS, firstS * 2 ** earlier);
    timer = port.after(waitS * (1 + port.random() / 4), () => tick(earlier + 1));
    attempt(earlier);
  };
  tick(0);
  return { cancel: () => timer.cancel() };
}
