// LBAPS: overloaded nodes move processes to light ones, with no centre. It needs reliable ordered channels.

import { type Port, type Process, pick } from "../cluster/port.js";
import { Bell, sleep, startTask, type Task } from "../cluster/task.js";

/** Running and queued processes. */
export interface Load {
  running: number;
  queued: number;
}

export type Condition = "idle" | "light" | "overloaded-now" | "overloaded-soon" | "overloaded";

export type MigrationMessage =
  | { readonly type: "condition"; readonly condition: Condition }
  /** `left` is the sender's load without the process. */
  | { readonly type: "offer"; readonly part: keyof Load; readonly left: number }
  | { readonly type: "taken" | "declined" };

export function conditionOf(load: Load, limits: Load): Condition {
  const [now, soon] = [load.running >= limits.running, load.queued >= limits.queued];
  if (now) return soon ? "overloaded" : "overloaded-now";
  return soon ? "overloaded-soon" : load.running + load.queued === 0 ? "idle" : "light";
}

export function hasRoom(condition: Condition): boolean {
  return condition === "idle" || condition === "light";
}

export class Migrator implements Process<MigrationMessage> {
  movedCount = 0;
  isBalancing = false;
  private readonly conditions = new Map<number, Condition>();
  private told?: Condition;
  private readonly changed = new Bell();
  private readonly answered = new Bell();
  private isTaken = false;

  /** It changes `load`. It gives up after `mostFailures` in a row, until its load changes again. */
  constructor(
    private readonly port: Port<MigrationMessage>,
    private readonly peers: readonly number[],
    private readonly load: Load,
    private readonly limits: Load,
    private readonly sliceS: number,
    private readonly mostFailures: number,
  ) {
    startTask(this.keepBalancing());
  }

  onLoadChanged(): void {
    this.isBalancing = true;
    this.tell();
    this.changed.ring();
  }

  receive(from: number, message: MigrationMessage): void {
    const { load } = this;
    if (message.type === "condition") this.conditions.set(from, message.condition);
    else if (message.type === "offer") {
      // The total stays the same, so the variance falls just when the taker stays below what the sender had.
      const takes = hasRoom(conditionOf(load, this.limits)) && load.running + load.queued < message.left;
      if (takes) load[message.part]++;
      this.port.send(from, { type: takes ? "taken" : "declined" });
      this.tell();
    } else {
      this.isTaken = message.type === "taken";
      this.answered.ring();
    }
  }

  private tell(): void {
    const condition = conditionOf(this.load, this.limits);
    if (condition !== this.told) for (const peer of this.peers) this.port.send(peer, { type: "condition", condition });
    this.told = condition;
  }

  private *keepBalancing(): Task {
    const { port, load, limits, conditions } = this;
    for (;;) {
      this.isBalancing = false;
      yield* this.changed.wait();
      this.isBalancing = true;
      // Until the others' news is in.
      yield* sleep(port, port.delayS);
      if (conditionOf(load, limits) !== "overloaded" && [...conditions.values()].includes("overloaded"))
        yield* sleep(port, this.sliceS);
      for (let failures = 0; failures < this.mostFailures && !hasRoom(conditionOf(load, limits)); ) {
        const roomy = [...conditions].filter(([, condition]) => hasRoom(condition));
        if (roomy.length === 0) break;
        const part = load.running >= limits.running ? "running" : "queued";
        load[part]--;
        port.send(pick(port, roomy)[0], { type: "offer", part, left: load.running + load.queued });
        yield* this.answered.wait();
        if (this.isTaken) this.movedCount++;
        else load[part]++;
        failures = this.isTaken ? 0 : failures + 1;
        this.tell();
      }
    }
  }
}
