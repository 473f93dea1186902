// Versioned copies. A read asks R of them, and a write goes to W by two-phase commit.

import { type Disk, every, type Port, type Process, pick, randomWaitS, withBackoff } from "../../cluster/port.js";
import { sleep, type Task, waitFor } from "../../cluster/task.js";
import { Coordinator } from "../../coordination/commit/coordinator.js";
import { Participant } from "../../coordination/commit/participant.js";
import { type CommitMessage, exchangeS, type Resource } from "../../coordination/commit/protocol.js";
import type { Registers } from "./registers.js";

export interface Copy {
  readonly key: string;
  readonly value: string;
  readonly version: number;
}

export type QuorumMessage =
  | CommitMessage<Copy, null>
  | { readonly type: "ask"; readonly number: number; readonly key: string }
  | { readonly type: "copy"; readonly number: number; readonly copy: Copy }
  | { readonly type: "repair"; readonly copies: readonly Copy[] };

export interface Quorums {
  readonly replicas: readonly number[];
  readonly r: number;
  readonly w: number;
}

export const COPY = "copy/";

/** Two writes share a version only where write quorums need not meet. */
function isNewer(a: Copy, b: Copy): boolean {
  return a.version > b.version || (a.version === b.version && a.value > b.value);
}

export function copyOn(disk: Disk, key: string): Copy {
  return disk.read<Copy>(COPY + key) ?? { key, value: "", version: 0 };
}

export class QuorumReplica implements Process<QuorumMessage>, Resource<Copy, null> {
  repairedCount = 0;
  /** By transaction. */
  private readonly prepared = new Map<string, Copy>();
  /** By key in doubt: the answers that wait for the decision. */
  private readonly held = new Map<string, (() => void)[]>();
  private readonly participant: Participant<Copy, null>;

  /** With `repairEveryS` it sends its copies to a random peer that often. */
  constructor(
    private readonly port: Port<QuorumMessage>,
    replicas: readonly number[],
    repairEveryS?: number,
  ) {
    const { disk } = port;
    this.participant = new Participant<Copy, null>(port, this);
    const peers = replicas.filter((id) => id !== port.id);
    if (repairEveryS !== undefined && peers.length > 0)
      every(port, repairEveryS, () =>
        port.send(pick(port, peers), {
          type: "repair",
          copies: disk.keys(COPY).map((key) => disk.read(key) as Copy),
        }),
      );
  }

  receive(from: number, message: QuorumMessage): void {
    if (message.type === "repair") for (const copy of message.copies) this.repairedCount += Number(this.keep(copy));
    else if (message.type === "ask") {
      const answer = (): void =>
        this.port.send(from, { type: "copy", number: message.number, copy: copyOn(this.port.disk, message.key) });
      if (this.held.get(message.key)?.push(answer) === undefined) answer();
    } else if (message.type !== "copy") this.participant.receive(from, message);
  }

  prepare(id: string, copy: Copy): { reading: null } | undefined {
    if (this.held.has(copy.key) || copyOn(this.port.disk, copy.key).version >= copy.version) return undefined;
    this.prepared.set(id, copy);
    this.held.set(copy.key, []);
    return { reading: null };
  }

  commit(id: string): void {
    const copy = this.prepared.get(id);
    if (copy !== undefined) this.keep(copy);
    this.abort(id);
  }

  abort(id: string): void {
    const key = this.prepared.get(id)?.key;
    if (key === undefined) return;
    const answers = this.held.get(key) ?? [];
    this.prepared.delete(id);
    this.held.delete(key);
    for (const answer of answers) answer();
  }

  private keep(copy: Copy): boolean {
    const isKept = isNewer(copy, copyOn(this.port.disk, copy.key));
    if (isKept) this.port.disk.write(COPY + copy.key, copy);
    return isKept;
  }
}

export class QuorumClient implements Process<QuorumMessage>, Registers {
  abortedCount = 0;
  private readonly coordinator: Coordinator<Copy, null>;
  private onCopy?: (from: number, number: number, copy: Copy) => void;

  constructor(
    private readonly port: Port<QuorumMessage>,
    private readonly quorums: Quorums,
  ) {
    this.coordinator = new Coordinator(port);
  }

  receive(from: number, message: QuorumMessage): void {
    if (message.type === "copy") this.onCopy?.(from, message.number, message.copy);
    else if (message.type !== "ask" && message.type !== "repair") this.coordinator.receive(from, message);
  }

  *read(key: string): Task<string> {
    return (yield* this.gather(key, this.quorums.r)).newest.value;
  }

  *write(key: string, value: string): Task {
    for (let tries = 1; ; tries++) {
      const { newest, voters } = yield* this.gather(key, this.quorums.w);
      const copy = { key, value, version: newest.version + 1 };
      if (
        (yield* waitFor<string>((resume) => this.coordinator.run(new Map(voters.map((id) => [id, copy])), resume))) ===
        "commit"
      )
        return;
      this.abortedCount++;
      yield* sleep(this.port, randomWaitS(this.port, Math.min(tries, 16) * exchangeS(this.port)));
    }
  }

  /** Asks so many at random, and all the others if those are slow. */
  private gather(key: string, count: number): Task<{ newest: Copy; voters: number[] }> {
    const { port } = this;
    // A random number cannot be mistaken for one from before a crash.
    const number = port.random();
    const order = this.quorums.replicas
      .map((id) => [port.random(), id])
      .sort(([a], [b]) => a - b)
      .map(([, id]) => id);
    const copies = new Map<number, Copy>();
    return waitFor((resume) => {
      const timer = withBackoff(port, exchangeS(port), 16 * exchangeS(port), (earlier) => {
        for (const id of earlier === 0 ? order.slice(0, count) : order)
          if (!copies.has(id)) port.send(id, { type: "ask", number, key });
      });
      this.onCopy = (from, answered, copy): void => {
        if (answered !== number || copies.has(from) || copies.set(from, copy).size !== count) return;
        timer.cancel();
        resume({ newest: [...copies.values()].reduce((a, b) => (isNewer(b, a) ? b : a)), voters: [...copies.keys()] });
      };
    });
  }
}
