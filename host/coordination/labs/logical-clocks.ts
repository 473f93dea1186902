import type { Cluster } from "../../cluster/cluster.js";
import { CHANNEL_FAULTS, defineLab, setting } from "../../cluster/lab.js";
import { type Port, pick, randomWaitS } from "../../cluster/port.js";
import { overReliableChannels } from "../../cluster/reliable.js";
import { sleep, startTask, type Task, waitFor } from "../../cluster/task.js";
import { happenedBefore, LamportClock, type Vector, VectorClock } from "../clocks.js";
import { type MulticastMessage, OrderedMulticast } from "../multicast.js";

interface Event {
  readonly name: string;
  readonly lamport: number;
  readonly vector: Vector;
}

type Note = { readonly type: "note"; readonly receipt: string } & Event;
type Spoken = Note | MulticastMessage<string>;

/** A worked example on P1 to P3: each one's events, and for a send its receiver and the event there. */
const EXAMPLE = ["abcjk", "del", "fghi"];
const EXAMPLE_SENDS: Record<string, [to: number, receipt: string]> = {
  b: [3, "g"],
  c: [2, "d"],
  e: [3, "h"],
  i: [1, "j"],
  k: [2, "l"],
};

/** Works out happened-before from the run itself, with no clocks. */
class Causality {
  readonly events: Event[] = [];
  /** By event, a bit for each event that happened before it or is it. */
  private readonly pasts = new Map<string, bigint>();
  private readonly latestOf = new Map<number, bigint>();

  add(id: number, event: Event, cause = ""): void {
    const past =
      (this.latestOf.get(id) ?? 0n) | (this.pasts.get(cause) ?? 0n) | (1n << BigInt(this.events.push(event) - 1));
    this.latestOf.set(id, past);
    this.pasts.set(event.name, past);
  }

  /** Returns how many pairs are concurrent. */
  check(cluster: Cluster): number {
    let concurrent = 0;
    for (const [index, later] of this.events.entries()) {
      cluster.check(
        !happenedBefore(later.vector, later.vector),
        () => `against causality, ${later.name} precedes itself`,
      );
      const bits = (this.pasts.get(later.name) as bigint).toString(2);
      for (const [place, earlier] of this.events.slice(0, index).entries()) {
        const isCause = bits[index - place] === "1";
        if (!isCause) concurrent++;
        const agrees =
          happenedBefore(earlier.vector, later.vector) === isCause && !happenedBefore(later.vector, earlier.vector);
        cluster.check(
          agrees && (!isCause || earlier.lamport < later.lamport),
          () => `the clocks of ${earlier.name} and ${later.name} disagree with causality`,
        );
      }
    }
    return concurrent;
  }
}

class Chatter {
  private readonly lamport = new LamportClock();
  private readonly vector: VectorClock;
  private count = 0;
  /** The example takes its notes in its own order, and others only when it is over. */
  private held?: Note[] = [];
  private onNote?: () => void;

  constructor(
    private readonly port: Port<Spoken>,
    private readonly group: readonly number[],
    private readonly causality: Causality,
  ) {
    this.vector = new VectorClock(port.id - 1, group.length);
  }

  receive(note: Note): void {
    if (this.held === undefined) this.take(note);
    else this.held.push(note);
    this.onNote?.();
  }

  *playExample(): Task {
    const held = this.held as Note[];
    for (const name of EXAMPLE[this.port.id - 1] ?? "") {
      const place = (): number => held.findIndex((note) => note.receipt === name);
      if (Object.values(EXAMPLE_SENDS).some(([, receipt]) => receipt === name)) {
        while (place() < 0)
          yield* waitFor((resume) => {
            this.onNote = resume;
          });
        this.take(held.splice(place(), 1)[0]);
      } else this.act(name, ...(EXAMPLE_SENDS[name] ?? []));
      yield* sleep(this.port, this.port.delayS / 4);
    }
    this.held = undefined;
    for (const note of held) this.take(note);
  }

  /** Returns whether it sent a note. */
  actAtRandom(): boolean {
    const name = `${this.port.id}.${++this.count}`;
    const to = pick(this.port, this.group);
    this.act(name, to === this.port.id ? undefined : to, `${name}'`);
    return to !== this.port.id;
  }

  private act(name: string, to?: number, receipt = ""): void {
    const event = { name, lamport: this.lamport.tick(), vector: this.vector.tick() };
    this.record(event);
    if (to !== undefined) this.port.send(to, { type: "note", receipt, ...event });
  }

  private take({ name, receipt, lamport, vector }: Note): void {
    this.record({ name: receipt, lamport: this.lamport.receive(lamport), vector: this.vector.receive(vector) }, name);
  }

  private record(event: Event, cause?: string): void {
    this.port.note(
      event.name.length === 1
        ? `${event.name} ${event.lamport} (${event.vector.slice(0, EXAMPLE.length).join("")})`
        : `${event.lamport}`,
    );
    this.causality.add(this.port.id, event, cause);
  }
}

export const logicalClocks = defineLab({
  name: "logical-clocks",
  summary: "Lamport and vector clocks against true causality, and totally ordered multicast",
  nodes: setting.whole(3, 3, 50, "Processes"),
  settings: {
    steps: setting.whole(10, 0, 50, "Random events of each process, after the worked example"),
    multicasts: setting.whole(2, 0, 20, "Multicasts of each process, after those"),
  },
  tolerates: CHANNEL_FAULTS,
  headline: ["messages", "concurrent_pairs"],
  start(cluster, { nodes, steps, multicasts }) {
    const { ids, delayS } = cluster;
    const causality = new Causality();
    const order: string[] = [];
    let [expectedEvents, working, deliveries] = [EXAMPLE.join("").length + nodes * steps, nodes, 0];
    for (const id of ids) {
      cluster.start(
        id,
        overReliableChannels<Spoken>((port) => {
          const chatter = new Chatter(port, ids, causality);
          let delivered = 0;
          const multicast = new OrderedMulticast<string>(port, ids, (value) => {
            order[delivered] ??= value;
            cluster.check(order[delivered++] === value, `P${id} delivers ${value} out of the common order`);
            deliveries++;
          });
          startTask(
            (function* (): Task {
              yield* chatter.playExample();
              yield* sleep(port, 5 * delayS);
              for (let step = 0; step < steps + multicasts; step++) {
                yield* sleep(port, randomWaitS(port, 2 * delayS));
                if (step >= steps) multicast.send(`${id}/${step}`);
                else if (chatter.actAtRandom()) expectedEvents++;
              }
              working--;
            })(),
          );
          return {
            receive: (from, message) =>
              message.type === "note" ? chatter.receive(message) : multicast.receive(from, message),
          };
        }),
      );
    }
    const example = (clockOf: (event: Event) => unknown): string =>
      causality.events
        .filter(({ name }) => name.length === 1)
        .map((event) => `${event.name}=${clockOf(event)}`)
        .sort()
        .join(" ");
    return {
      busyS: (15 + 2 * (steps + multicasts)) * delayS,
      isDone: () =>
        working === 0 && causality.events.length === expectedEvents && deliveries === nodes * nodes * multicasts,
      progress: () => causality.events.length + deliveries,
      finish: () => ({
        lamport: example(({ lamport }) => lamport),
        vector: example(({ vector }) => vector.slice(0, EXAMPLE.length).join("")),
        clocked_events: causality.events.length,
        concurrent_pairs: causality.check(cluster),
        ordered_deliveries: deliveries,
      }),
    };
  },
});
