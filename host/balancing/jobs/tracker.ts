// A worker of the job scheduler. Its tasks share its cores.

import { every, NO_TIMER, type Port, type Process } from "../../cluster/port.js";
import type { NodeReport, TaskKind } from "./policies.js";

export interface Attempt {
  readonly id: number;
  readonly kind: TaskKind;
  readonly workS: number;
}

export type JobMessage =
  /** It lists every attempt that the master has not yet told it to forget. */
  | {
      readonly type: "heartbeat";
      readonly life: number;
      readonly sentAt: number;
      readonly report: NodeReport;
      readonly attempts: readonly (readonly [id: number, state: "running" | "done" | "failed"])[];
    }
  | {
      readonly type: "orders";
      readonly life: number;
      readonly launch: readonly Attempt[];
      readonly forget: readonly number[];
    };

export interface Machine {
  readonly cores: number;
  readonly memoryMb: number /** The chance that a task fails on it. */;
  readonly failure: number;
}

// A task's start-up waits for the disk, and needs no core.
const [START_UP, TASK_MEMORY_MB] = [1, 128];
const HARDWARE = { gigahertz: 2.9, freeDiskGb: 64, diskMbPerS: 100 };

export class Tracker implements Process<JobMessage> {
  private readonly life: number;
  private readonly states = new Map<number, "running" | "done" | "failed">();
  private readonly begun = new Set<number>();
  /** By attempt, the processor seconds that it still needs. */
  private readonly computing = new Map<number, number>();
  private reckonedAt: number;
  private timer = NO_TIMER;

  constructor(
    private readonly port: Port<JobMessage>,
    private readonly master: number,
    private readonly machine: Machine,
    private readonly secondS: number,
  ) {
    this.life = port.now();
    this.reckonedAt = port.now();
    port.after(port.random() * secondS, () => every(port, secondS, () => this.beat()));
  }

  get report(): NodeReport {
    const { cores, memoryMb } = this.machine;
    const running = [...this.states.values()].filter((state) => state === "running").length;
    return {
      ...HARDWARE,
      cores,
      slots: { map: 2 * cores, reduce: cores },
      cpuUse: Math.min(1, this.computing.size / cores),
      freeMemoryMb: Math.max(0, memoryMb - running * TASK_MEMORY_MB),
    };
  }

  receive(_from: number, message: JobMessage): void {
    if (message.type !== "orders" || message.life !== this.life) return;
    for (const id of message.forget) if (this.states.get(id) !== "running") this.states.delete(id);
    for (const { id, workS } of message.launch.filter((attempt) => !this.begun.has(attempt.id))) {
      this.begun.add(id);
      this.states.set(id, "running");
      this.port.after(START_UP * this.secondS, () => this.reckon([id, workS * this.secondS]));
    }
  }

  private beat(): void {
    const { port, life, report } = this;
    port.send(this.master, { type: "heartbeat", life, sentAt: port.now(), report, attempts: [...this.states] });
  }

  private reckon(newcomer?: [id: number, workS: number]): void {
    const { port, computing, machine } = this;
    const speed = (): number => Math.min(1, machine.cores / computing.size);
    const [doneS, before] = [(port.now() - this.reckonedAt) * speed(), computing.size];
    for (const [id, leftS] of computing) {
      computing.set(id, leftS - doneS);
      if (leftS - doneS < 1e-9 && computing.delete(id))
        this.states.set(id, port.random() < machine.failure ? "failed" : "done");
    }
    const hasFinished = computing.size < before;
    if (newcomer !== undefined) computing.set(...newcomer);
    this.reckonedAt = port.now();
    this.timer.cancel();
    if (computing.size > 0) this.timer = port.after(Math.min(...computing.values()) / speed(), () => this.reckon());
    if (hasFinished) this.beat();
  }
}
