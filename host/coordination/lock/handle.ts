import { settled, startTask, type Task, waitFor } from "../../cluster/task.js";
import type { Acl, Call, File, HandleCall, HandleRef, LockMode, Refusal, Result, Sequencer, Stat } from "./protocol.js";

/** After `session-expired` or `poisoned`, a call may or may not have had its effect. After any other, it has had none. */
export class LockError extends Error {
  override readonly name: string = "LockError";

  constructor(
    readonly refusal: Refusal,
    subject: string,
  ) {
    super(`${subject}: ${refusal}`);
  }
}

/** Undefined if the task is refused for one of those reasons. */
export function* unless<Value>(refusals: readonly Refusal[], task: Task<Value>): Task<Value | undefined> {
  try {
    return yield* task;
  } catch (error) {
    if (error instanceof LockError && refusals.includes(error.refusal)) return undefined;
    throw error;
  }
}

/** A handle on one partition. */
export interface Part {
  readonly ref: HandleRef;
  ask(call: Call): Task<Result>;
  forget(): void;
}

type Detail<Each = HandleCall> = Each extends unknown ? Omit<Each, "handle" | "guard"> : never;

interface Owner {
  readonly isSafe: boolean;
  sharePartition(path: string, other: string): boolean;
}

export class Handle {
  private sequencer?: Sequencer;
  private guard?: Sequencer;
  private hasAskedForLock = false;
  private state: "open" | "poisoned" | "closed" = "open";
  private readonly interrupts = new Set<(outcome: () => Result) => void>();

  /** `children` differs from `own` for a directory whose children are on another partition. */
  constructor(
    private readonly owner: Owner,
    private readonly own: Part,
    private readonly children: Part,
    readonly wasCreated: boolean,
  ) {}

  get path(): string {
    return this.own.ref.path;
  }

  /** False in jeopardy, when nobody can tell. */
  get holdsLock(): boolean {
    return this.sequencer !== undefined && this.owner.isSafe;
  }

  *getContentsAndStat(): Task<File> {
    return (yield* this.ask({ call: "get" })).file as File;
  }

  *getStat(): Task<Stat> {
    return (yield* this.getContentsAndStat()).stat;
  }

  *readDir(): Task<Map<string, Stat>> {
    return new Map((yield* this.ask({ call: "read-dir" }, this.children)).children);
  }

  /** With `ifGeneration`, only if that is still the content generation. */
  *setContents(contents: string, ifGeneration?: number): Task<Stat> {
    return ((yield* this.ask({ call: "set-contents", contents, ifGeneration })).file as File).stat;
  }

  *setAcl(acl: Acl): Task {
    this.demandOnePartition();
    yield* this.ask({ call: "set-acl", acl });
  }

  *delete(): Task {
    this.demandOnePartition();
    yield* this.ask({ call: "delete" });
    this.sequencer = undefined;
  }

  acquire(mode: LockMode = "exclusive"): Task<Sequencer> {
    return this.lock(mode, true);
  }

  tryAcquire(mode: LockMode = "exclusive"): Task<Sequencer | undefined> {
    return unless(["busy"], this.lock(mode, false));
  }

  *release(): Task {
    this.sequencer = undefined;
    yield* this.ask({ call: "release" });
  }

  getSequencer(): Sequencer {
    if (this.sequencer === undefined) throw new LockError("not-held", this.path);
    return this.sequencer;
  }

  /** Later calls fail once it is stale. Its lock must be on the same partition. Undefined takes it off. */
  setSequencer(sequencer: Sequencer | undefined): void {
    if (sequencer !== undefined && !this.owner.sharePartition(this.path, sequencer.path))
      throw new LockError("bad-argument", sequencer.path);
    this.guard = sequencer;
  }

  /** Fails the calls that are under way and all later ones, but for `close`. */
  poison(): void {
    if (this.state === "open") this.state = "poisoned";
    for (const interrupt of [...this.interrupts])
      interrupt(() => {
        throw new LockError("poisoned", this.path);
      });
  }

  /** Never fails. It releases the lock. */
  *close(): Task {
    if (this.state === "closed") return;
    [this.state, this.sequencer] = ["closed", undefined];
    this.poison();
    for (const part of new Set([this.children, this.own])) {
      part.forget();
      yield* unless(
        ["session-expired"],
        part.ask({ call: "close", handle: part.ref, mayHoldLock: this.hasAskedForLock }),
      );
    }
  }

  /** Two partitions cannot change at one instant, and a crash between them would leave half a directory. */
  private demandOnePartition(): void {
    if (this.children !== this.own) throw new LockError("cross-partition", this.path);
  }

  private *lock(mode: LockMode, waits: boolean): Task<Sequencer> {
    this.hasAskedForLock = true;
    this.sequencer = (yield* this.ask({ call: "acquire", mode, waits })).sequencer as Sequencer;
    return this.sequencer;
  }

  private *ask(detail: Detail, part: Part = this.own): Task<Result> {
    if (this.state !== "open") throw new LockError(this.state === "closed" ? "handle-invalid" : "poisoned", this.path);
    const guard = part === this.own ? this.guard : undefined;
    let interrupt: (outcome: () => Result) => void = () => {};
    const outcome = yield* waitFor<() => Result>((resume) => {
      interrupt = resume;
      this.interrupts.add(resume);
      startTask(settled(part.ask({ ...detail, handle: part.ref, guard })), resume);
    });
    this.interrupts.delete(interrupt);
    return outcome();
  }
}
