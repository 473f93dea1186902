import { type Kernel, NS_PER_SECOND, secondsToNs } from "../kernel/kernel.js";
import { Random } from "../kernel/random.js";
import { TracePoint } from "../kernel/trace.js";
import { SimulatedDisk } from "./disk.js";
import { type Carrier, FaultyNetwork, type Noise } from "./network.js";
import type { Message, Port, Process, Program, Timer } from "./port.js";

export interface ClusterOptions {
  readonly seed: number;
  readonly noise: Noise;
  readonly driftPpm: number;
  readonly syncS: number;
  readonly processCount: number;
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

class Machine {
  name: string;
  program?: Program;
  /** Undefined while it is down. */
  process?: Process;
  /** Counts the crashes. Whatever was begun in another life is dropped. */
  life = 0;
  isUp = false;

  constructor(
    readonly id: number,
    readonly rate: number,
    readonly offsetS: number,
    readonly disk: SimulatedDisk,
  ) {
    this.name = `P${id}`;
  }
}

/** Processes on the simulator's kernel. A lab sees all of them, and true time; a process sees only its port. */
export class Cluster {
  readonly kernel: Kernel;
  readonly network: FaultyNetwork;
  readonly delayS: number;
  readonly syncS: number;
  readonly seed: number;
  readonly sent = new TracePoint<Flight>();
  readonly received = new TracePoint<Flight>();
  /** Process, label. */
  readonly noted = new TracePoint<number, string>();
  /** Process, and whether it is now up. */
  readonly switched = new TracePoint<number, boolean>();
  /** Without overhead. */
  readonly sentByType = new Map<string, number>();
  readonly counts = { messages: 0, datagrams: 0, crashes: 0, recoveries: 0, partitions: 0, lostWrites: 0 };
  /** The first promise that was broken. It ends the run. */
  violation?: string;
  /** From when no more faults are injected. */
  calmFromS = 0;
  private readonly machines: Machine[];
  private readonly labRandom: Random;
  private readonly crashRandom: Random;
  private readonly processRandom: Random;
  private readonly drift: number;
  private nextUnnamed = 1;

  constructor(carrier: Carrier, { seed, noise, driftPpm, syncS, processCount }: ClusterOptions) {
    [this.kernel, this.delayS, this.syncS, this.seed] = [carrier.kernel, carrier.delayS, syncS, seed];
    this.network = new FaultyNetwork(
      carrier,
      seed,
      noise,
      Math.max(LONGEST_HOLD.seconds, LONGEST_HOLD.delays * carrier.delayS),
    );
    this.labRandom = new Random(seed, "lab");
    this.crashRandom = new Random(seed, "crashes");
    this.processRandom = new Random(seed, "processes");
    this.drift = driftPpm * 1e-6;
    const clocks = new Random(seed, "process clocks");
    this.machines = Array.from({ length: processCount }, (_, index): Machine => {
      const disk = new SimulatedDisk((action) => this.inThisLife(this.machines[index], syncS, action));
      return new Machine(index + 1, 1 + this.drift * clocks.between(-1, 1), clocks.between(0, 1000), disk);
    });
  }

  get nowS(): number {
    return this.kernel.nowNs / NS_PER_SECOND;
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

  start<Spoken extends Message>(id: number, program: Program<Spoken>): void {
    this.machineOf(id).program = program as unknown as Program;
    this.boot(this.machineOf(id));
  }

  crash(id: number): void {
    const machine = this.machineOf(id);
    if (!machine.isUp) return;
    [machine.isUp, machine.process] = [false, undefined];
    machine.life++;
    this.counts.crashes++;
    this.counts.lostWrites += machine.disk.crash(this.crashRandom.unit() < 0.5 ? 0 : 1.2 * this.crashRandom.unit());
    this.switched.emit(id, false);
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

  private machineOf(id: number): Machine {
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

  private inThisLife(machine: Machine, trueS: number, action: () => void): Timer {
    let { life } = machine;
    this.after(trueS, () => {
      if (machine.life === life) action();
    });
    return {
      cancel(): void {
        life = -1;
      },
    };
  }

  private portOf(machine: Machine): Port {
    const { id, life, rate, offsetS, disk } = machine;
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
      now: () => offsetS + this.nowS * rate,
      send: (to, message, isOverhead = false): void => {
        if (machine.life === life) this.send(machine, { from: id, to, message, isOverhead });
      },
      // The extra nanosecond keeps rounding from firing a timer before its time.
      after: (seconds, action) =>
        this.inThisLife(
          machine,
          Math.max(0, seconds) / rate + 1 / NS_PER_SECOND,
          machine.life === life ? action : (): void => {},
        ),
      random: () => this.processRandom.unit(),
      note: ifAlive((label) => this.noted.emit(id, label)),
    };
  }

  private send(sender: Machine, flight: Flight): void {
    const { from, to, message, isOverhead } = flight;
    const receiver = this.machineOf(to);
    if (from === to) {
      this.inThisLife(sender, 0, () => sender.process?.receive(from, message));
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
      this.received.emit(flight);
      receiver.process?.receive(from, arrived);
    });
    this.sent.emit(flight);
  }
}
