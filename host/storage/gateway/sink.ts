import type { Reading } from "../../cluster/lab.js";
import { every, type Port, type Process } from "../../cluster/port.js";
import { nameOfReading, type SinkMessage } from "./protocol.js";

/** The computer at the sink mote. It spools each reading once, and offers the spool to the servers until one has kept it. */
export class SinkHost implements Process<SinkMessage> {
  readonly spool: Reading[] = [];
  keptCount = 0;
  private readonly names: Set<string>;
  private safeCount: number;

  constructor(
    private readonly port: Port<SinkMessage>,
    private readonly servers: readonly number[],
    everyS: number,
    private readonly mostAtOnce: number,
  ) {
    for (let next = port.disk.read<Reading>("0"); next !== undefined; next = port.disk.read(String(this.spool.length)))
      this.spool.push(next);
    this.names = new Set(this.spool.map(nameOfReading));
    this.safeCount = this.spool.length;
    every(port, everyS, () => this.offer());
  }

  take(reading: Reading): void {
    const { disk } = this.port;
    if (this.names.has(nameOfReading(reading))) return;
    this.names.add(nameOfReading(reading));
    const count = this.spool.push(reading);
    disk.write(String(count - 1), reading);
    // A place must not be given twice, so nothing is offered that a crash could take back.
    disk.sync(() => {
      this.safeCount = count;
    });
  }

  receive(_from: number, message: SinkMessage): void {
    if (message.type !== "kept" || message.count <= this.keptCount) return;
    this.keptCount = message.count;
    if (this.safeCount - this.keptCount >= this.mostAtOnce) this.offer();
  }

  private offer(): void {
    const readings = this.spool.slice(this.keptCount, Math.min(this.safeCount, this.keptCount + this.mostAtOnce));
    for (const id of readings.length > 0 ? this.servers : [])
      this.port.send(id, { type: "readings", first: this.keptCount, readings });
  }
}
