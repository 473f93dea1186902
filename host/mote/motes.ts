import { Setting } from "../../firmware/abi/settings.js";
import { RunError } from "../kernel/errors.js";
import { type EventHandler, type EventId, NS_PER_SECOND } from "../kernel/kernel.js";
import { Random, RandomField } from "../kernel/random.js";
import { Frame } from "../radio/frame.js";
import { dbmToAw } from "../radio/power.js";
import type { RadioProfile } from "../radio/profile.js";
import type { RadioOwners, Radios, RadioWorld } from "../radio/radios.js";
import { Misuse } from "./abort.js";
import type { Core, CoreMaker, Engine, HalImports } from "./core.js";
import { type CrystalModel, Crystals } from "./crystals.js";
import type { Image } from "./image.js";
import { Memories } from "./memories.js";
import { createHal } from "./platform.js";

const INJECTED_DBM = -60;

/** A mote's firmware went wrong, which ends the run. */
export class FirmwareFault extends RunError {
  override readonly name: string = "FirmwareFault";

  constructor(
    /** The mote's id. */
    readonly mote: string,
    readonly timeS: number,
    handler: string,
    reason: string,
  ) {
    super(`mote ${mote} at ${timeS.toFixed(6)} s: the firmware ${reason}, in ${handler}`);
  }
}

export interface MoteOptions {
  readonly seed: number;
  readonly labels: readonly string[];
  /** By address. */
  readonly images: readonly Image[];
  readonly engine: Engine;
  /** By address, the motes that do not run on the engine. */
  readonly tethered: ReadonlyMap<number, CoreMaker>;
  readonly profile: RadioProfile;
  readonly crystal: CrystalModel;
  /** By address: a drift of its own, and the standard deviation of its UTC receiver if it has one. */
  readonly clocks: readonly { readonly driftPpm?: number; readonly utcErrorS?: number }[];
  /** The standard deviation of a received frame's timestamp. */
  readonly timestampJitterNs: number;
}

export interface Mote {
  readonly address: number;
  isPowered: boolean;
  entropyDrawn: number;
  config: Int32Array;
}

/** Runs every mote's firmware: the one place that calls into it. */
export class Motes implements RadioOwners, EventHandler {
  readonly all: Mote[];
  readonly radios: Radios;
  readonly crystals: Crystals;
  readonly memories: Memories;
  /** The others follow by address. */
  readonly firstAlarm: EventId;
  /** The address of the mote whose firmware is running, or ran last. */
  running = 0;
  handedOverStartNs = 0;
  private readonly stampPhases: RandomField;

  constructor(
    readonly world: RadioWorld,
    private readonly options: MoteOptions,
  ) {
    this.radios = options.profile.createRadios(world, this);
    this.stampPhases = new RandomField(options.seed, "stamp phases");
    this.crystals = new Crystals(options.crystal, new Random(options.seed, "crystals"), options.clocks);
    const config = new Int32Array(0);
    this.all = options.images.map((_, address) => ({ address, isPowered: false, entropyDrawn: 0, config }));
    [this.firstAlarm] = this.all.map(({ address }) => world.kernel.createEvent(this, address));
    this.memories = new Memories(this.createCores());
  }

  /** Starts the firmware afresh. A mote that is running loses power first. */
  boot(address: number, config: Int32Array): void {
    const { places, receiveWords } = this.memories;
    this.halt(address);
    this.all[address].isPowered = true;
    this.all[address].config = config;
    receiveWords[address] = -1;
    this.memories.coreOf(address).reset(places[address], config);
    this.world.trace.power.emit(address, true);
    this.radios.powerOn(address, config[Setting.Channel], config[Setting.PowerDbm], config[Setting.CcaDbm]);
    this.start(address);
  }

  halt(address: number): void {
    const mote = this.all[address];
    if (!mote.isPowered) return;
    mote.isPowered = false;
    this.world.kernel.cancel(this.firstAlarm + address);
    this.radios.powerOff(address);
    this.world.trace.power.emit(address, false);
  }

  /** Calls an export that only looks. Undefined if the firmware has no such export. */
  read(address: number, name: string, values: readonly number[] = []): number | bigint | undefined {
    const interrupted = this.running;
    this.running = address;
    try {
      return this.memories.coreOf(address).read(this.memories.places[address], name, values);
    } catch (error) {
      throw this.blame(address, name, error);
    } finally {
      this.running = interrupted;
    }
  }

  /** Hands the firmware a frame that was never on the air. */
  inject(address: number, bytes: Uint8Array): void {
    if (!this.all[address].isPowered || this.memories.receiveWords[address] < 0) return;
    const frame = new Frame();
    frame.sender = address;
    frame.bytes.set(bytes);
    frame.length = bytes.length;
    frame.startNs = this.world.kernel.nowNs;
    this.radios.handedOverAw = dbmToAw(INJECTED_DBM);
    this.onReceive(address, frame);
  }

  onEvent(address: number): void {
    this.running = address;
    try {
      this.memories.coreOf(address).onAlarm(this.memories.places[address]);
    } catch (error) {
      throw this.blame(address, "onAlarm", error);
    }
  }

  onReceive(address: number, frame: Frame): void {
    const { places, receiveWords } = this.memories;
    const core = this.memories.coreOf(address);
    const receiveWord = receiveWords[address];
    const { words } = core;
    const source = frame.words;
    for (let index = (frame.length - 1) >> 2; index >= 0; index--) words[receiveWord + index] = source[index];
    this.running = address;
    this.handedOverStartNs = frame.startNs;
    try {
      core.onReceive(places[address], frame.length);
    } catch (error) {
      throw this.blame(address, "onReceive", error);
    }
  }

  onSendDone(address: number, acked: boolean): void {
    this.running = address;
    try {
      this.memories.coreOf(address).onSendDone(this.memories.places[address], acked ? 1 : 0);
    } catch (error) {
      throw this.blame(address, "onSendDone", error);
    }
  }

  /** A radio's clock is not in step with the counter, so a frame starts anywhere within a tick. */
  counterAtFrameStart(address: number): number {
    const { nowNs } = this.world.kernel;
    const shiftTicks = this.stampPhases.int32(address, nowNs | 0) / 2 ** 32;
    return this.crystals.ticksAt(address, nowNs + (shiftTicks * NS_PER_SECOND) / this.options.crystal.tickHz) | 0;
  }

  protected start(address: number): void {
    this.running = address;
    try {
      this.memories.coreOf(address).boot(this.memories.places[address]);
    } catch (error) {
      throw this.blame(address, "onBoot", error);
    }
  }

  protected createHal(): HalImports {
    return createHal(this, this.options);
  }

  private createCores(): [Core, place: number][] {
    const { images, engine, tethered } = this.options;
    const hal = this.createHal();
    const counts = new Map<Image, number>();
    for (const image of images) counts.set(image, (counts.get(image) ?? 0) + 1);
    const seats = new Map([...counts].map(([image, count]) => [image, engine(image, count, hal).values()]));
    return images.map((image, address) => {
      const chip = tethered.get(address)?.(image, hal);
      return chip === undefined ? (seats.get(image)?.next().value as [Core, number]) : [chip, 0];
    });
  }

  /** Errors that are not the firmware's, such as a listener's, pass through as they are. */
  private blame(address: number, handler: string, error: unknown): unknown {
    const reason = error instanceof Misuse ? error.message : this.memories.coreOf(address).explain(error);
    if (reason === undefined) return error;
    return new FirmwareFault(this.options.labels[address], this.world.kernel.nowNs / NS_PER_SECOND, handler, reason);
  }
}
