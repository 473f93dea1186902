import { Setting } from "../../firmware/abi/settings.js";
import { RunError } from "../kernel/errors.js";
import { type EventHandler, NS_PER_SECOND } from "../kernel/kernel.js";
import { Random, RandomField } from "../kernel/random.js";
import { FRAME_BUFFER_BYTES, Frame } from "../radio/frame.js";
import { dbmToAw } from "../radio/power.js";
import type { RadioProfile } from "../radio/profile.js";
import type { RadioOwners, Radios, RadioWorld } from "../radio/radios.js";
import { Misuse } from "./abort.js";
import type { Core, CoreMaker, Engine, HalImports } from "./core.js";
import { Crystal, type CrystalModel } from "./crystal.js";
import type { Image } from "./image.js";
import { Mote } from "./mote.js";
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

/** Runs every mote's firmware: the one place that calls into it. */
export class Motes implements RadioOwners, EventHandler {
  readonly all: Mote[];
  readonly radios: Radios;
  /** The mote whose firmware is running, or ran last. */
  running: Mote;
  handedOverStartNs = 0;
  private readonly stampPhases: RandomField;

  constructor(
    readonly world: RadioWorld,
    private readonly options: MoteOptions,
  ) {
    this.radios = options.profile.createRadios(world, this);
    this.stampPhases = new RandomField(options.seed, "stamp phases");
    const crystals = new Random(options.seed, "crystals");
    this.all = this.createCores().map(
      (core, address) =>
        new Mote(
          address,
          core,
          new Crystal(options.crystal, crystals, options.clocks[address].driftPpm),
          world.kernel.createEvent(this, address),
        ),
    );
    this.running = this.all[0];
  }

  /** Starts the firmware afresh. A mote that is running loses power first. */
  boot(address: number, config: Int32Array): void {
    const mote = this.all[address];
    this.halt(address);
    mote.isPowered = true;
    mote.config = config;
    mote.receiveWord = -1;
    mote.core.reset(config);
    this.world.trace.power.emit(address, true);
    this.radios.powerOn(address, config[Setting.Channel], config[Setting.PowerDbm], config[Setting.CcaDbm]);
    this.start(mote);
  }

  halt(address: number): void {
    const mote = this.all[address];
    if (!mote.isPowered) return;
    mote.isPowered = false;
    this.world.kernel.cancel(mote.alarm);
    this.radios.powerOff(address);
    this.world.trace.power.emit(address, false);
  }

  /** Calls an export that only looks. Undefined if the firmware has no such export. */
  read(address: number, name: string, values: readonly number[] = []): number | bigint | undefined {
    const interrupted = this.running;
    const mote = this.all[address];
    this.running = mote;
    try {
      return mote.core.read(name, values);
    } catch (error) {
      throw this.blame(mote, name, error);
    } finally {
      this.running = interrupted;
    }
  }

  /** Hands the firmware a frame that was never on the air. */
  inject(address: number, bytes: Uint8Array): void {
    if (!this.all[address].isPowered || this.all[address].receiveWord < 0) return;
    const frame = new Frame(address, new ArrayBuffer(FRAME_BUFFER_BYTES), 0);
    frame.bytes.set(bytes);
    frame.length = bytes.length;
    frame.startNs = this.world.kernel.nowNs;
    this.radios.handedOverAw = dbmToAw(INJECTED_DBM);
    this.onReceive(address, frame);
  }

  onEvent(address: number): void {
    const mote = this.all[address];
    this.running = mote;
    try {
      mote.core.onAlarm();
    } catch (error) {
      throw this.blame(mote, "onAlarm", error);
    }
  }

  onReceive(address: number, frame: Frame): void {
    const mote = this.all[address];
    const { core, receiveWord } = mote;
    const { words } = core;
    const source = frame.words;
    for (let index = (frame.length - 1) >> 2; index >= 0; index--) words[receiveWord + index] = source[index];
    this.running = mote;
    this.handedOverStartNs = frame.startNs;
    try {
      core.onReceive(frame.length);
    } catch (error) {
      throw this.blame(mote, "onReceive", error);
    }
  }

  onSendDone(address: number, acked: boolean): void {
    const mote = this.all[address];
    this.running = mote;
    try {
      mote.core.onSendDone(acked ? 1 : 0);
    } catch (error) {
      throw this.blame(mote, "onSendDone", error);
    }
  }

  /** A radio's clock is not in step with the counter, so a frame starts anywhere within a tick. */
  counterAtFrameStart(address: number): number {
    const { nowNs } = this.world.kernel;
    const shiftTicks = this.stampPhases.int32(address, nowNs | 0) / 2 ** 32;
    return this.all[address].crystal.ticksAt(nowNs + (shiftTicks * NS_PER_SECOND) / this.options.crystal.tickHz) | 0;
  }

  protected start(mote: Mote): void {
    this.running = mote;
    try {
      mote.core.boot();
    } catch (error) {
      throw this.blame(mote, "onBoot", error);
    }
  }

  protected createHal(): HalImports {
    return createHal(this, this.options);
  }

  private createCores(): Core[] {
    const { images, engine, tethered } = this.options;
    const hal = this.createHal();
    const counts = new Map<Image, number>();
    for (const image of images) counts.set(image, (counts.get(image) ?? 0) + 1);
    const cores = new Map([...counts].map(([image, count]) => [image, engine(image, count, hal).values()]));
    return images.map(
      (image, address) => tethered.get(address)?.(image, hal) ?? (cores.get(image)?.next().value as Core),
    );
  }

  /** Errors that are not the firmware's, such as a listener's, pass through as they are. */
  private blame(mote: Mote, handler: string, error: unknown): unknown {
    const reason = error instanceof Misuse ? error.message : mote.core.explain(error);
    if (reason === undefined) return error;
    return new FirmwareFault(
      this.options.labels[mote.address],
      this.world.kernel.nowNs / NS_PER_SECOND,
      handler,
      reason,
    );
  }
}
