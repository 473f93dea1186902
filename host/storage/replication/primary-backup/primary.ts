import { every, type Port } from "../../../cluster/port.js";
import { Bell, type Task } from "../../../cluster/task.js";
import type { Handle } from "../../../coordination/lock/handle.js";
import type { ShardLog } from "./log.js";
import type { Group, ReplicationMessage, Request } from "./protocol.js";

// In a LAN's seconds.
const [HEARTBEAT, SILENCE] = [0.5, 2];

interface Backup {
  /** -1 until it has answered this primary. */ safe: number;
  from: number;
  heardAt: number;
}

/** One replica's time as a shard's primary. A write is done once every replica in sync has it on its disk. */
export class Primary {
  readonly epoch: number;
  readonly bell = new Bell();
  private readonly backups: Map<number, Backup>;
  private readonly inheritedLength: number;
  /** By the length that the log must reach. */
  private readonly waiting: [length: number, Request][] = [];
  private ownSafe = -1;
  private isSettled = false;

  constructor(
    private readonly port: Port<ReplicationMessage>,
    private readonly group: Group,
    private readonly shard: number,
    private readonly log: ShardLog,
    private readonly lock: Handle,
    private inSync: readonly number[],
  ) {
    this.epoch = lock.getSequencer().generation;
    this.inheritedLength = log.entries.length;
    this.backups = new Map(
      group.replicas
        .filter((id) => id !== port.id)
        .map((id) => [id, { safe: -1, from: log.committed, heardAt: port.now() }]),
    );
    log.lead(this.epoch);
    this.replicate();
  }

  get isIdle(): boolean {
    return this.isSettled && this.waiting.length === 0;
  }

  /** Nothing is served without the lock, since another primary may have begun. */
  serve(request: Request): void {
    const { log } = this;
    if (!this.lock.holdsLock) return;
    if (request.type === "read" && this.isSettled) {
      this.answer(request);
      return;
    }
    if (this.waiting.some(([, { client, number }]) => client === request.client && number === request.number)) return;
    if (request.type === "write") log.put(log.entries.length, [request]);
    this.waiting.push([log.entries.length, request]);
    this.replicate();
  }

  onAppended(from: number, { length, fits }: ReplicationMessage & { type: "appended" }): void {
    const backup = this.backups.get(from) as Backup;
    backup.heardAt = this.port.now();
    if (fits) backup.safe = Math.max(backup.safe, length);
    if (!fits && length < backup.from) {
      backup.from = length;
      this.sendTo(from, backup);
    }
    this.advance();
  }

  /** Keeps the list of replicas in sync until `isOver`. One joins it before the file says so, and leaves it after. */
  *lead(isOver: () => boolean): Task {
    const { port, group, log } = this;
    const heartbeat = every(port, HEARTBEAT * group.secondS, () => {
      this.sendAll();
      this.bell.ring();
    });
    try {
      for (; !isOver(); yield* this.bell.wait()) {
        const isFit = ([id, { safe, heardAt }]: [number, Backup]): boolean =>
          port.now() - heardAt < SILENCE * group.secondS &&
          (this.inSync.includes(id) || safe >= Math.max(log.committed, this.inheritedLength));
        const due = [port.id, ...[...this.backups].filter(isFit).map(([id]) => id)];
        if (due.length === this.inSync.length && due.every((id) => this.inSync.includes(id))) continue;
        this.inSync = [...new Set([...this.inSync, ...due])];
        yield* this.lock.setContents(due.join());
        this.inSync = due;
        this.advance();
      }
    } finally {
      heartbeat.cancel();
    }
  }

  private replicate(): void {
    const { length } = this.log.entries;
    this.sendAll();
    this.port.disk.sync(() => {
      this.ownSafe = length;
      this.advance();
    });
  }

  private sendAll(): void {
    for (const [id, backup] of this.backups) this.sendTo(id, backup);
  }

  private sendTo(id: number, { safe, from }: Backup): void {
    const { log, shard, epoch } = this;
    const first = safe < 0 ? from : safe;
    if (!log.isAfter(epoch))
      this.port.send(id, {
        type: "append",
        shard,
        epoch,
        first,
        entries: log.entries.slice(first),
        committed: log.committed,
      });
  }

  private advance(): void {
    const { log, waiting } = this;
    const length = Math.min(...this.inSync.map((id) => this.backups.get(id)?.safe ?? this.ownSafe));
    if (length < this.inheritedLength || log.isAfter(this.epoch) || (this.isSettled && length <= log.committed)) return;
    this.isSettled = true;
    log.commit(length);
    this.sendAll();
    while (waiting.length > 0 && waiting[0][0] <= length) {
      const [[, request]] = waiting.splice(0, 1);
      if (request.type === "write" || this.lock.holdsLock) this.answer(request);
    }
    if (this.isIdle) this.bell.ring();
  }

  private answer({ client, number, key }: Request): void {
    this.port.send(client, { type: "done", number, value: this.log.read(key), seen: this.log.committed });
  }
}
