import { Interface, TraceEvent } from "../../../firmware/abi/interface.js";
import { InputError, quote, suggest } from "../../kernel/errors.js";
import { NS_PER_SECOND, secondsToNs } from "../../kernel/kernel.js";
import { LIMITS } from "../../kernel/limits.js";
import { HANDLERS } from "../../mote/core.js";
import { DATA_HEADER_BYTES, dataFrameBytes, MIN_FRAME_BYTES } from "../../radio/frame.js";
import { type NodeRow, nodeRowOf } from "../node-rows.js";
import type { NodeId } from "../roles.js";
import type { World } from "../world.js";
import { checkWithin } from "./checks.js";

export interface LogEntry {
  readonly timeS: number;
  readonly node: string;
  readonly topic: number;
  readonly value: number;
}

export interface InjectOptions {
  /** Now, by default. */
  readonly atS?: number;
  /** The sender that the frame names; by default the broadcast address, which is no mote's. */
  readonly from?: NodeId;
  /** Address it to everyone, not to this mote. Only this mote gets it either way. */
  readonly broadcast?: boolean;
}

export type Unsubscribe = () => void;

/** Checks a time that a script gave. */
export function futureNs({ kernel }: World, name: string, timeS: number): number {
  checkWithin(name, timeS, 0, LIMITS.runSeconds);
  const nowS = kernel.nowNs / NS_PER_SECOND;
  if (timeS < nowS && secondsToNs(timeS) < kernel.nowNs)
    throw new InputError(`${name} is ${timeS} s, and it is ${nowS} s already`);
  return Math.max(kernel.nowNs, secondsToNs(timeS));
}

export function subscribeToLogs(
  { trace, kernel, network }: World,
  listener: (entry: LogEntry) => void,
  address?: number,
): Unsubscribe {
  return trace.firmware.subscribe((node, event, topic, value) => {
    if (event !== TraceEvent.Log || (address !== undefined && node !== address)) return;
    listener({ timeS: kernel.nowNs / NS_PER_SECOND, node: network.labels[node], topic, value });
  });
}

/** One mote, for a script. Whatever changes it happens as an event, so a listener may call any of this. */
export class MoteHandle {
  readonly id: string;
  private injectedCount = 0;

  constructor(
    private readonly world: World,
    /** What the firmware knows it by: its place in the order of the ids. */
    readonly address: number,
  ) {
    this.id = world.network.labels[address];
  }

  get isOn(): boolean {
    return this.world.motes.all[this.address].isPowered;
  }

  /** If this is the first thing planned for the mote, it stays off until then. One that is running reboots. */
  bootAt(timeS: number): void {
    this.world.power.startAt(this.address, futureNs(this.world, "timeS", timeS));
  }

  crashAt(timeS: number): void {
    this.world.power.crashAt(this.address, futureNs(this.world, "timeS", timeS));
  }

  /** Hands the firmware a data frame with this MAC payload, past the radio. A mote that is off misses it. */
  inject(payload: ArrayLike<number>, { atS, from, broadcast = false }: InjectOptions = {}): void {
    checkWithin("the payload's length", payload.length, 1, Interface.MaxFrameBytes - DATA_HEADER_BYTES);
    const source =
      from === undefined ? Interface.BroadcastAddress : this.world.network.directory.addressOf(from, "node");
    this.injectFrame(
      dataFrameBytes(this.injectedCount++, source, broadcast ? Interface.BroadcastAddress : this.address, payload),
      atS,
    );
  }

  /** The same for any frame, given whole but for its checksum. */
  injectFrame(frame: ArrayLike<number>, atS?: number): void {
    checkWithin("the frame's length", frame.length, MIN_FRAME_BYTES, Interface.MaxFrameBytes);
    const bytes = Uint8Array.from(frame);
    const atNs = atS === undefined ? this.world.kernel.nowNs : futureNs(this.world, "atS", atS);
    this.world.kernel.at(atNs, () => this.world.motes.inject(this.address, bytes));
  }

  /** An exported variable or constant, or what an exported function returns. 32-bit values come signed. */
  read(name: string, ...values: number[]): number | bigint {
    const exported = WebAssembly.Module.exports(this.world.images[this.address].flashable)
      .filter((item) => item.kind !== "memory" && item.kind !== "table" && !item.name.startsWith("__"))
      .map((item) => item.name)
      .filter((known) => !HANDLERS.some((handler) => handler === known));
    if (!exported.includes(name)) {
      throw new InputError(
        `mote ${this.id} exports no ${quote(name)}: ${exported.length > 0 ? suggest(name, exported, "see its source") : "it exports no variables"}`,
      );
    }
    this.checkIsOn();
    return this.world.motes.read(this.address, name, values) ?? 0;
  }

  /** A copy of the mote's memory from an address, or from the one that an export holds. */
  readBytes(from: string | number, length: number): Uint8Array {
    this.checkIsOn();
    const { memories } = this.world.motes;
    const { memoryBytes } = memories.coreOf(this.address);
    const start = checkWithin("the address", typeof from === "string" ? Number(this.read(from)) : from, 0, memoryBytes);
    return memories.copyOf(this.address, start, checkWithin("length", length, 0, memoryBytes - start), "readBytes");
  }

  /** Hears what the firmware gives to `log`. */
  onLog(listener: (entry: LogEntry) => void): Unsubscribe {
    return subscribeToLogs(this.world, listener, this.address);
  }

  onSerial(listener: (bytes: Uint8Array) => void): Unsubscribe {
    return this.world.trace.serial.subscribe((node, bytes) => {
      if (node === this.address) listener(bytes);
    });
  }

  /** Its row of nodes.csv, as things stand. */
  result(): NodeRow {
    return nodeRowOf(this.world, this.address);
  }

  private checkIsOn(): void {
    if (!this.isOn)
      throw new InputError(`mote ${this.id} is off, so it has no memory to read: run past its boot first`);
  }
}
