import { InputError } from "../../kernel/errors.js";
import { NS_PER_SECOND, secondsToNs } from "../../kernel/kernel.js";
import { LIMITS } from "../../kernel/limits.js";
import { NO_LINK, ratioToDb } from "../../topology/link-table.js";
import { type RoundRow, roundRowsOf } from "../node-rows.js";
import type { NodeId } from "../roles.js";
import { type Row, rowOf } from "../row.js";
import { warningsAfter } from "../warnings.js";
import { runToEnd, type World } from "../world.js";
import { checkGainDb } from "./checks.js";
import { futureNs, type LogEntry, MoteHandle, subscribeToLogs, type Unsubscribe } from "./mote-handle.js";

export interface SentFrame {
  readonly timeS: number;
  readonly node: string;
  readonly channel: number;
  /** Without the checksum. */
  readonly bytes: Uint8Array;
}

/** A run under a script's control. It starts at time 0, before any mote has booted. */
export class Simulation {
  /** In the order of their ids. */
  readonly motes: readonly MoteHandle[];
  private readonly releaseByLink = new Map<string, () => void>();
  private state: "idle" | "running" | { failure: unknown } = "idle";

  constructor(
    private readonly world: World,
    private readonly onWarning: (message: string) => void,
  ) {
    this.motes = world.network.labels.map((_, address) => new MoteHandle(world, address));
  }

  get nowS(): number {
    return this.world.kernel.nowNs / NS_PER_SECOND;
  }

  /** Where `run` stops: the last deadline, or the duration. Where motes decide it, an estimate until then. */
  get endS(): number {
    return this.world.workload.span.endNs / NS_PER_SECOND;
  }

  /** When the first round began; null while the motes are still setting up. */
  get startS(): number | null {
    const { startNs } = this.world.workload.span;
    return Number.isFinite(startNs) ? startNs / NS_PER_SECOND : null;
  }

  mote(id: NodeId): MoteHandle {
    return this.motes[this.world.network.directory.addressOf(id, "node")];
  }

  /** Runs the next event. False if none is left. */
  step(): boolean {
    return this.advance(() => this.world.kernel.step(secondsToNs(LIMITS.runSeconds)));
  }

  /** Runs every event up to and at that time. It may lie past `endS`. */
  runUntil(timeS: number): void {
    const untilNs =
      timeS === this.endS && timeS >= this.nowS ? this.world.workload.span.endNs : futureNs(this.world, "timeS", timeS);
    this.advance(() => this.world.kernel.runUntil(untilNs));
  }

  /** Runs to the end, and returns the result. */
  run(): Row {
    this.advance(() => runToEnd(this.world));
    for (const warning of warningsAfter(this.world)) this.onWarning(warning);
    return this.result();
  }

  /** What each round has delivered so far. */
  rounds(): RoundRow[] {
    return roundRowsOf(this.world);
  }

  /** The result row, as things stand. */
  result(): Row {
    return rowOf(this.world);
  }

  /** Calls `action` when the run gets to that time. */
  at(timeS: number, action: () => void): void {
    this.world.kernel.at(futureNs(this.world, "timeS", timeS), action);
  }

  /** Null where there is no link. */
  gainDb(from: NodeId, to: NodeId): number | null {
    const links = this.world.network.quality.linksOf(this.mote(from).address);
    const link = links.find(this.mote(from).address, this.mote(to).address);
    return link === NO_LINK ? null : Number(ratioToDb(links.gain[link]).toFixed(9));
  }

  /** One way. Routes that were preloaded stay as they are. */
  setLink(from: NodeId, to: NodeId, gainDb: number): void {
    this.holdLink(from, to, checkGainDb(gainDb));
  }

  removeLink(from: NodeId, to: NodeId): void {
    this.holdLink(from, to, Number.NEGATIVE_INFINITY);
  }

  /** Hears what any mote's firmware gives to `log`. */
  onLog(listener: (entry: LogEntry) => void): Unsubscribe {
    return subscribeToLogs(this.world, listener);
  }

  /** Hears of every frame as it goes on the air. */
  onFrame(listener: (frame: SentFrame) => void): Unsubscribe {
    return this.world.trace.frameStart.subscribe(({ sender, channel, bytes, length }) =>
      listener({ timeS: this.nowS, node: this.motes[sender].id, channel, bytes: bytes.slice(0, length) }),
    );
  }

  private holdLink(from: NodeId, to: NodeId, gainDb: number): void {
    const [sender, receiver] = [this.mote(from).address, this.mote(to).address];
    if (sender === receiver) throw new InputError("a link needs two different nodes");
    this.releaseByLink.get(`${sender} ${receiver}`)?.();
    this.releaseByLink.set(`${sender} ${receiver}`, this.world.links.hold(sender, receiver, gainDb));
  }

  private advance<Result>(run: () => Result): Result {
    if (this.state === "running") throw new InputError("a listener cannot run the simulation that it is listening to");
    // An error leaves an event half done, and whatever came after it would be wrong.
    if (this.state !== "idle") throw this.state.failure;
    this.state = "running";
    try {
      const result = run();
      this.state = "idle";
      return result;
    } catch (failure) {
      this.state = { failure };
      throw failure;
    }
  }
}
