// Motes whose work takes time. A handler is suspended for as long as its operations take, so each call to the
// platform happens at its own instant, and events that come meanwhile wait their turn.

import { TraceEvent } from "../../firmware/abi/interface.js";
import { type EventId, NS_PER_SECOND } from "../kernel/kernel.js";
import type { Frame } from "../radio/frame.js";
import type { RadioWorld } from "../radio/radios.js";
import type { HalImports } from "./core.js";
import { type MoteOptions, Motes } from "./motes.js";
import { PAUSE_IMPORT, PAUSE_STACK_BYTES } from "./processor.js";

// About what a radio's receive queue holds. It acknowledges the rest all the same.
const WAITING_FRAMES = 3;

type Job =
  | { readonly handler: "_start" | "onBoot" | "onAlarm" }
  | { readonly handler: "onSendDone"; readonly argument: number }
  | {
      readonly handler: "onReceive";
      readonly argument: number;
      sender: number;
      words: Int32Array;
      startNs: number;
      powerAw: number;
    };

class Processor {
  /** The first is under way. */
  jobs: Job[] = [];
  pausedAtNs = 0;
  /** The network time when the job began, less the counter's; NaN if the mote had none. */
  leadTicks = Number.NaN;
  /** Its frames that receivers have yet to finish with, and the reports that wait for that. */
  framesInHand = 0;
  readonly heldReports: [TraceEvent, number, number][] = [];

  constructor(readonly resume: EventId) {}
}

enum Mode {
  /** The host is reading a value. */
  Looking,
  Running,
  Unwinding,
  Rewinding,
}

export class TimedMotes extends Motes {
  /** By address, the operations counted so far. */
  readonly operationsBy: Float64Array;
  private readonly processors: Processor[];
  private mode = Mode.Looking;

  constructor(
    world: RadioWorld,
    options: MoteOptions,
    private readonly operationsPerSecond: number,
  ) {
    super(world, options);
    const resumer = { onEvent: (address: number): void => this.resume(address) };
    this.processors = this.all.map(({ address }) => new Processor(world.kernel.createEvent(resumer, address)));
    this.operationsBy = new Float64Array(this.all.length);
  }

  override halt(address: number): void {
    const processor = this.processors[address];
    if (processor.jobs.length > 0) this.endPause(address);
    for (const job of processor.jobs.splice(0)) this.finish(job);
    this.world.kernel.cancel(processor.resume);
    super.halt(address);
  }

  /** A handler may have left the clock half set, so a busy mote's time is carried on from before. */
  override read(address: number, name: string, values: readonly number[] = []): number | bigint | undefined {
    const { jobs, leadTicks } = this.processors[address];
    if (name !== "networkTicks" || jobs.length === 0) return this.look(address, name, values);
    return Number.isNaN(leadTicks) ? -1 : leadTicks + this.crystals.ticksAt(address, this.world.kernel.nowNs);
  }

  override onEvent(address: number): void {
    this.submit(address, { handler: "onAlarm" });
  }

  override onReceive(address: number, { sender, length, words, startNs }: Frame): void {
    const waiting = this.processors[address].jobs.slice(1).filter((job) => job.handler === "onReceive");
    if (waiting.length >= WAITING_FRAMES) return;
    this.processors[sender].framesInHand++;
    const frame = { sender, words: words.slice(0, (length + 3) >> 2), startNs, powerAw: this.radios.handedOverAw };
    this.submit(address, { handler: "onReceive", argument: length, ...frame });
  }

  override onSendDone(address: number, acked: boolean): void {
    this.submit(address, { handler: "onSendDone", argument: Number(acked) });
  }

  protected override start(address: number): void {
    this.processors[address].jobs = [{ handler: "_start" }, { handler: "onBoot" }];
    this.work(address, Mode.Running);
  }

  protected override createHal(): HalImports {
    const hal = super.createHal();
    return {
      ...hal,
      [PAUSE_IMPORT]: (operations) => this.pause(operations),
      trace: (event, first, second): void => {
        // The ledger must hear of the receiver's copy before the sender lets go of its own, or it would count a loss.
        const { framesInHand, heldReports } = this.processors[this.running];
        const letsGo = event === TraceEvent.PacketPassedOn || event === TraceEvent.PacketLinkLoss;
        if (letsGo && framesInHand > 0) heldReports.push([event, first, second]);
        else hal.trace(event, first, second);
      },
      alarmSet: (tick): void => {
        // An alarm that rang meanwhile is replaced too.
        const processor = this.processors[this.running];
        processor.jobs = processor.jobs.filter((job, place) => place === 0 || job.handler !== "onAlarm");
        hal.alarmSet(tick);
      },
    };
  }

  private look(address: number, name: string, values: readonly number[] = []): number | bigint | undefined {
    const { mode } = this;
    this.mode = Mode.Looking;
    const value = super.read(address, name, values);
    this.mode = mode;
    return value;
  }

  private submit(address: number, job: Job): void {
    if (this.processors[address].jobs.push(job) === 1) this.work(address, Mode.Running);
  }

  /** Runs jobs until one pauses. */
  private work(address: number, firstMode: Mode): void {
    const processor = this.processors[address];
    for (let mode = firstMode; processor.jobs.length > 0; mode = Mode.Running) {
      const [job] = processor.jobs;
      if (mode === Mode.Running) this.begin(address, job);
      if (job.handler === "onReceive") [this.handedOverStartNs, this.radios.handedOverAw] = [job.startNs, job.powerAw];
      this.mode = mode;
      super.read(address, job.handler, "argument" in job ? [job.argument] : []);
      const hasPaused = this.mode === Mode.Unwinding;
      this.mode = Mode.Looking;
      if (hasPaused) return void super.read(address, "asyncify_stop_unwind");
      this.finish(processor.jobs.shift() as Job);
    }
  }

  private begin(address: number, job: Job): void {
    const isBooting = job.handler === "_start" || job.handler === "onBoot";
    const ticks = isBooting ? -1 : Number(this.look(address, "networkTicks") ?? -1);
    this.processors[address].leadTicks =
      ticks < 0 ? Number.NaN : ticks - this.crystals.ticksAt(address, this.world.kernel.nowNs);
    if (job.handler === "onReceive")
      this.memories.coreOf(address).words.set(job.words, this.memories.receiveWords[address]);
  }

  private finish(job: Job): void {
    if (job.handler !== "onReceive" || --this.processors[job.sender].framesInHand > 0) return;
    for (const report of this.processors[job.sender].heldReports.splice(0))
      this.world.trace.firmware.emit(job.sender, ...report);
  }

  private pause(operations: number): void {
    const address = this.running;
    if (this.mode === Mode.Rewinding) {
      super.read(address, "asyncify_stop_rewind");
      this.mode = Mode.Running;
    } else if (this.mode === Mode.Running && operations > 0) {
      const { kernel } = this.world;
      const processor = this.processors[address];
      const { words, memoryBytes } = this.memories.coreOf(address);
      const stack = memoryBytes - PAUSE_STACK_BYTES;
      words.set([stack + 8, memoryBytes], this.memories.wordIndexOf(address, stack, PAUSE_STACK_BYTES, "pause"));
      super.read(address, "asyncify_start_unwind", [stack]);
      this.mode = Mode.Unwinding;
      this.operationsBy[address] += operations;
      processor.pausedAtNs = kernel.nowNs;
      kernel.schedule(
        processor.resume,
        kernel.nowNs + Math.ceil((operations * NS_PER_SECOND) / this.operationsPerSecond),
      );
    }
  }

  private endPause(address: number): void {
    this.world.trace.worked.emit(address, this.world.kernel.nowNs - this.processors[address].pausedAtNs);
  }

  private resume(address: number): void {
    this.endPause(address);
    super.read(address, "asyncify_start_rewind", [this.memories.coreOf(address).memoryBytes - PAUSE_STACK_BYTES]);
    this.work(address, Mode.Rewinding);
  }
}
