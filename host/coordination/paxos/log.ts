import type { Disk } from "../../cluster/port.js";
import type { Entry, Snapshot, StateMachine } from "./protocol.js";

/** A replica's write-ahead log, its snapshot, and the state that they lead to. */
export class Log<Command, State> {
  applied: number;
  snapshot: Snapshot<State>;
  installedSnapshots = 0;
  private readonly entries = new Map<number, Entry<Command>>();

  constructor(
    private readonly disk: Disk,
    private readonly machine: StateMachine<Command, State>,
    private readonly snapshotEvery: number,
  ) {
    this.snapshot = disk.read("snapshot") ?? { index: 0, state: machine.save() };
    this.applied = this.snapshot.index;
    machine.load(this.snapshot.state);
    for (const key of disk.keys("log/"))
      this.entries.set(Number(key.slice("log/".length)), disk.read(key) as Entry<Command>);
  }

  at(index: number): Entry<Command> | undefined {
    return this.entries.get(index);
  }

  entriesFrom(first: number): [number, Entry<Command>][] {
    return [...this.entries].filter(([index]) => index >= first);
  }

  put(index: number, entry: Entry<Command>): void {
    if (index <= this.applied || this.at(index)?.ballot === entry.ballot) return;
    this.entries.set(index, entry);
    this.disk.write(`log/${index}`, entry);
  }

  /** The entries up to there must be chosen. */
  applyThrough(last: number): void {
    while (this.applied < last) {
      const { command } = this.at(++this.applied) as Entry<Command>;
      if (command !== null) this.machine.apply(command, this.applied);
    }
    if (this.applied - this.snapshot.index >= Math.max(this.snapshotEvery, this.machine.size))
      this.keep({ index: this.applied, state: this.machine.save() });
  }

  install(snapshot: Snapshot<State> | undefined): void {
    if (snapshot === undefined || snapshot.index <= this.applied) return;
    this.machine.load(snapshot.state);
    this.applied = snapshot.index;
    this.installedSnapshots++;
    this.keep(snapshot);
  }

  /** The snapshot is written before the entries that it replaces are dropped. */
  private keep(snapshot: Snapshot<State>): void {
    this.snapshot = snapshot;
    this.disk.write("snapshot", snapshot);
    for (const index of this.entries.keys()) {
      if (index > snapshot.index) continue;
      this.entries.delete(index);
      this.disk.write(`log/${index}`, undefined);
    }
  }
}
