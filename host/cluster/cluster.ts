import { type Kernel, NS_PER_SECOND, secondsToNs } from "../kernel/kernel.js";
import { Random } from "../kernel/random.js";
import { TracePoint } from "../kernel/trace.js";
import type { SimulatedDisk } from "./disk.js";
import type { ServerModel } from "./inbox.js";
import { Machine } from "./machine.js";
import { type Carrier, FaultyNetwork, type Noise } from "./network.js";
import { type Message, NO_TIMER, type Port, type Program } from "./port.js";
import { type Alarm, Timers } from "./timers.js";

export interface ClusterOptions extends ServerModel {
  readonly seed: number;
  readonly noise: Noise;
  readonly driftPpm: number;
  readonly syncS: number;
  readonly processCount: number;
  /** What time-outs allow for queues, beside the carrier's delay. */
  readonly queueingS: number;
}

/** One sending of a message. */
export interface Flight {
  readonly from: number;
  readonly to: number;
  readonly message: Message;
  readonly isOverhead: boolean;
}

// Holding a message back for longer would only stretch runs on a slow network.
const LONGEST_HOLD = { seconds: 15, delays: 20 };

/** Processes on the simulator's kernel. A lab sees all of them, and true time; a process sees only its port. */
export class Cluster {
  readonly kernel: Kernel;
  readonly network: FaultyNetwork;
  readonly delayS: number;
  readonly syncS: number;
  readonly seed: number;
  readonly serviceS: number;
  readonly drift: number;
  /** These two leave out a process's messages to itself. */
  readonly sent = new TracePoint<Flight>();
  readonly received = new TracePoint<Flight>();
  /** Every message: as it leaves its process, and just before the other handles it. */
  readonly posted = new TracePoint<Flight>();
  readonly delivered = new TracePoint<Flight>();
  /** A process has handled a message or a timer. */
  readonly stepped = new TracePoint<number>();
  /** A lab says here that a process has begun to lead, so that faults can aim at the moment. */
  readonly elected = new TracePoint<number>();
  /** Process, label. */
  readonly noted = new TracePoint<number, string>();
  /** Process, and whether it is now up. */
  readonly switched = new TracePoint<number, boolean>();
  /** Without overhead. */
  readonly sentByType = new Map<string, number>();
  readonly counts = {
    messages: 0,
    datagrams: 0,
    crashes: 0,
    recoveries: 0,
    partitions: 0,
    holds: 0,
    pauses: 0,
    slowDisks: 0,
    clockJumps: 0,
    lostWrites: 0,
  };
  /** By name, how often the run has been in each. */
  readonly rareStates = new Map<string, number>();
  /** The first promise that was broken. It ends the run. */
  violation?: string;
  /** From when no more faults are injected. */
  calmFromS = 0;
  private readonly machines: Machine[];
  private readonly labRandom: Random;
  private readonly crashRandom: Random;
  private readonly processRandom: Random;
  private nextUnnamed = 1;

  constructor(carrier: Carrier, { seed, noise, driftPpm, processCount, queueingS, ...hardware }: ClusterOptions) {
    const { kernel } = carrier;
    [this.kernel, this.delayS, this.syncS, this.seed] = [kernel, carrier.delayS + queueingS, hardware.syncS, seed];
    this.network = new FaultyNetwork(
      carrier,
      seed,
      noise,
      Math.max(LONGEST_HOLD.seconds, LONGEST_HOLD.delays * carrier.delayS),
    );
    this.labRandom = new Random(seed, "lab");
    this.crashRandom = new Random(seed, "crashes");
    this.processRandom = new Random(seed, "processes");
    this.serviceS = hardware.serviceS;
    this.drift = driftPpm * 1e-6;
    const clocks = new Random(seed, "process clocks");
    const spareAlarms: Alarm[] = [];
    this.machines = Array.from({ length: processCount }, (_, index): Machine => {
      const timers = new Timers(kernel, spareAlarms, () => this.stepped.emit(index + 1));
      const clock = { rate: 1 + this.drift * clocks.between(-1, 1), offsetS: clocks.between(0, 1000) };
      return new Machine(index + 1, kernel, timers, { ...hardware, ...clock });
    });
  }

  get nowS(): number {
    return this.kernel.nowNs / NS_PER_SECOND;
  }

  /** False once one has jumped. A promise that rests on a lease holds only until then. */
  get hasTrueClocks(): boolean {
    return this.counts.clockJumps === 0;
  }

  /** Of every process. */
  get ids(): number[] {
    return this.machines.map(({ id }) => id);
  }

  /** The next processes that have no role yet, named for the diagram. */
  take(count: number, role: string): number[] {
    return Array.from({ length: count }, (_, index) => {
      const machine = this.machineOf(this.nextUnnamed++);
      machine.name = `P${machine.id} ${role}${count > 1 ? ` ${index + 1}` : ""}`;
      return machine.id;
    });
  }

  nameOf(id: number): string {
    return this.machineOf(id).name;
  }

  diskOf(id: number): SimulatedDisk {
    return this.machineOf(id).disk;
  }

  /** What that process's `port.now()` gives. */
  clockOf(id: number): number {
    return this.machineOf(id).clockS;
  }

  isUp(id: number): boolean {
    return this.machineOf(id).isUp;
  }

  /** In [0, 1), from a stream that no process draws from. */
  random(): number {
    return this.labRandom.unit();
  }

  /** In true seconds from now. */
  after(seconds: number, action: () => void): void {
    this.kernel.at(this.kernel.nowNs + secondsToNs(seconds), action);
  }

  /** Unless `holds`, ends the run with that violation. */
  check(holds: boolean, violation: string | (() => string)): void {
    if (!holds)
      this.violation ??= `at ${this.nowS.toFixed(6)} s, ${typeof violation === "string" ? violation : violation()}`;
  }

  /** Names states that faults should bring about. Call each one's function with whether the run is in it. */
  rareStatesNamed<Name extends string>(...names: Name[]): Record<Name, (isReached?: boolean) => void> {
    const { rareStates } = this;
    const counterOf =
      (name: Name) =>
      (isReached = true): void => {
        if (isReached) rareStates.set(name, (rareStates.get(name) as number) + 1);
      };
    for (const name of names) rareStates.set(name, rareStates.get(name) ?? 0);
    return Object.fromEntries(names.map((name) => [name, counterOf(name)])) as Record<Name, () => void>;
  }

  start<Spoken extends Message>(id: number, program: Program<Spoken>): void {
    this.machineOf(id).program = program as unknown as Program;
    this.boot(this.machineOf(id));
  }

  crash(id: number): void {
    const machine = this.machineOf(id);
    if (!machine.isUp) return;
    this.counts.crashes++;
    this.counts.lostWrites += machine.crash(this.crashRandom.unit() < 0.5 ? 0 : 1.2 * this.crashRandom.unit());
    this.switched.emit(id, false);
  }

  /** Returns what lets it go on. */
  pause(id: number): () => void {
    const machine = this.machineOf(id);
    const { life } = machine;
    if (!machine.isUp || machine.isPaused) return (): void => {};
    this.counts.pauses++;
    machine.pause();
    return (): void => {
      if (machine.life === life) machine.resume(this.crashRandom.unit() < 0.5);
    };
  }

  /** A crash from which it never comes back. */
  destroy(id: number): void {
    this.crash(id);
    this.machineOf(id).program = undefined;
  }

  restart(id: number): void {
    const machine = this.machineOf(id);
    if (machine.isUp || machine.program === undefined) return;
    this.counts.recoveries++;
    this.switched.emit(id, true);
    this.boot(machine);
  }

  machineOf(id: number): Machine {
    const machine = this.machines[id - 1];
    if (machine === undefined) throw new RangeError(`there is no process ${id}: they are 1 to ${this.machines.length}`);
    return machine;
  }

  private boot(machine: Machine): void {
    const { life } = machine;
    machine.isUp = true;
    const process = machine.program?.(this.portOf(machine));
    if (machine.life === life) machine.process = process;
  }

  private portOf(machine: Machine): Port {
    const { id, life, disk } = machine;
    // A lab may crash a process in the middle of a handler, whose rest must then have no effect.
    const ifAlive =
      <Values extends unknown[]>(action: (...values: Values) => void) =>
      (...values: Values): void => {
        if (machine.life === life) action(...values);
      };
    return {
      id,
      delayS: this.delayS,
      syncS: this.syncS,
      drift: this.drift,
      disk: {
        read: (key) => disk.read(key),
        keys: (prefix) => disk.keys(prefix),
        write: ifAlive((key, value) => disk.write(key, value)),
        sync: ifAlive((done) => disk.sync(done)),
      },
      now: () => machine.clockS,
      send: (to, message, isOverhead = false): void => {
        if (machine.life === life) this.send(machine, { from: id, to, message, isOverhead });
      },
      after: (seconds, action) => (machine.life === life ? machine.after(seconds, action) : NO_TIMER),
      random: () => this.processRandom.unit(),
      note: ifAlive((label) => this.noted.emit(id, label)),
    };
  }

  private send(sender: Machine, flight: Flight): void {
    const { from, to, message, isOverhead } = flight;
    const receiver = this.machineOf(to);
    this.posted.emit(flight);
    if (from === to) {
      sender.soon(() => this.deliver(sender, flight, message));
      return;
    }
    this.counts.datagrams++;
    if (!isOverhead) {
      this.counts.messages++;
      this.sentByType.set(message.type, (this.sentByType.get(message.type) ?? 0) + 1);
    }
    const { life } = sender;
    this.network.send(from, to, message, (arrived) => {
      // A crash may catch a message that has not left the machine yet, so that a broadcast reaches only some.
      if (receiver.process === undefined || (sender.life !== life && this.crashRandom.unit() < 0.5)) return;
      receiver.inbox.add(() => {
        this.received.emit(flight);
        this.deliver(receiver, flight, arrived);
        this.stepped.emit(to);
      });
    });
    this.sent.emit(flight);
  }

  private deliver(receiver: Machine, flight: Flight, arrived: Message): void {
    this.delivered.emit(flight);
    receiver.process?.receive(flight.from, arrived);
  }
}
