// The client library. Each call is a task; a refusal is a `LockError`.

import type { Port, Process } from "../../cluster/port.js";
import { type Task, waitFor } from "../../cluster/task.js";
import { h32 } from "../../kernel/hash.js";
import { Handle, LockError, type Part, unless } from "./handle.js";
import { Link } from "./link.js";
import {
  type Call,
  type ClientMessage,
  type Creation,
  directoryOf,
  type File,
  type HandleEvent,
  type Reply,
  type Result,
  type Right,
  type Sequencer,
  type SessionEvent,
  timingOf,
} from "./protocol.js";

export interface Cell {
  readonly name: string;
  /** For each partition, its replicas or one proxy. */
  readonly partitions: readonly (readonly number[])[];
}

export interface OpenOptions {
  /** What the handle is for; read and write by default. The ACLs are checked only now. */
  readonly rights?: readonly Right[];
  readonly create?: Omit<Creation, "isShadow">;
  readonly events?: readonly HandleEvent[];
  onEvent?(event: HandleEvent, child?: string): void;
  /** If this client fails while it holds the lock, nobody gets it for so long. At most 60 s. */
  readonly lockDelayS?: number;
}

export function partitionOf(directory: string, partitionCount: number): number {
  return partitionCount === 1 ? 0 : h32(directory) % partitionCount;
}

/** Once its session has expired it is of no more use: make another. */
export class LockClient implements Process<ClientMessage> {
  hasExpired = false;
  private readonly links: (Link | undefined)[] = [];
  private readonly listeners = new Map<string, OpenOptions["onEvent"]>();

  constructor(
    private readonly port: Port<ClientMessage>,
    readonly cell: Cell,
    private readonly options: { readonly principal?: string; onSession?(event: SessionEvent): void } = {},
  ) {}

  /** While this holds, so do its locks. */
  get isSafe(): boolean {
    return !this.hasExpired && this.links.every((link) => link === undefined || link.leaseLeftS > 0);
  }

  get cacheHits(): number {
    return this.links.reduce((hits, link) => hits + (link?.cacheHits ?? 0), 0);
  }

  /** For a checker: what it could answer from its cache now. Null is a path that does not exist. */
  cached(path: string): File | null | undefined {
    return this.links[this.partitionOf(directoryOf(path))]?.cached(path);
  }

  /** It ignores what is not from its cell. */
  receive(from: number, message: ClientMessage): void {
    this.links[this.cell.partitions.findIndex((servers) => servers.includes(from))]?.receive(from, message as Reply);
  }

  *open(path: string, options: OpenOptions = {}): Task<Handle> {
    const { rights = ["read", "write"], events = [], lockDelayS = 0, create } = options;
    const root = `/ls/${this.cell.name}`;
    const isPath =
      path === root ||
      (path.startsWith(`${root}/`) &&
        path
          .split("/")
          .slice(1)
          .every((name) => !["", ".", ".."].includes(name)));
    if (!isPath || !(lockDelayS >= 0 && lockDelayS <= timingOf(this.port).longestLockDelayS))
      throw new LockError("bad-argument", path);
    const openAt = (partition: number, creation?: Creation): Task<Result> =>
      this.ask(partition, {
        call: "open",
        path,
        principal: this.options.principal ?? "",
        create: creation,
        rights,
        events,
        lockDelayS,
      });
    const partOf = (partition: number, { handle }: Result): Part => {
      const ref = handle as Part["ref"];
      this.listeners.set(`${partition} ${ref.id}`, options.onEvent);
      return {
        ref,
        ask: (call) => this.ask(partition, call),
        forget: () => this.listeners.delete(`${partition} ${ref.id}`),
      };
    };

    const [home, inner] = [this.partitionOf(directoryOf(path)), this.partitionOf(path)];
    if (create?.isDirectory && create.isEphemeral && inner !== home) throw new LockError("cross-partition", path);
    const mayLackShadow = create !== undefined && path !== root && !this.sharePartition(path, directoryOf(path));
    let opened = mayLackShadow ? yield* unless(["not-found"], openAt(home, create)) : undefined;
    // A directory exists once its own partition says so. Its maker may have crashed before the other heard of it.
    if (mayLackShadow && opened === undefined) yield* (yield* this.open(directoryOf(path), { rights: [] })).close();
    opened ??= yield* openAt(home, create);
    const { isDirectory, acl } = (opened.file as File).stat;
    const own = partOf(home, opened);
    const children =
      isDirectory && inner !== home ? partOf(inner, yield* openAt(inner, { isDirectory, acl, isShadow: true })) : own;
    return new Handle(this, own, children, opened.wasCreated ?? false);
  }

  *checkSequencer(sequencer: Sequencer): Task<boolean> {
    try {
      yield* this.ask(this.partitionOf(directoryOf(sequencer.path)), { call: "check-sequencer", sequencer });
      return true;
    } catch (error) {
      if (error instanceof LockError && error.refusal === "stale-sequencer") return false;
      throw error;
    }
  }

  /** Whether a handle on one path can be guarded by a sequencer for the other. */
  sharePartition(path: string, other: string): boolean {
    return this.partitionOf(directoryOf(path)) === this.partitionOf(directoryOf(other));
  }

  private partitionOf(directory: string): number {
    return partitionOf(directory, this.cell.partitions.length);
  }

  private *ask(partition: number, call: Call): Task<Result> {
    if (this.hasExpired) throw new LockError("session-expired", call.call);
    const result = yield* waitFor<Result>((resume) => this.linkTo(partition).call(call, resume));
    if (result.refusal !== undefined) throw new LockError(result.refusal, call.call);
    return result;
  }

  private linkTo(partition: number): Link {
    this.links[partition] ??= new Link(this.port, this.cell.partitions[partition], {
      onEvent: ({ kind, handle, child }) => this.listeners.get(`${partition} ${handle}`)?.(kind, child),
      onSession: (event): void => {
        if (this.hasExpired) return;
        this.hasExpired = event === "expired";
        // A session on another partition must not keep its locks.
        if (this.hasExpired) for (const link of this.links) if (link?.hasExpired === false) link.expire();
        this.port.note(event);
        this.options.onSession?.(event);
      },
    });
    return this.links[partition];
  }
}
