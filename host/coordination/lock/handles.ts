import type { Applied } from "./database.js";
import { directoryOf, type HandleEvent, type HandleRef, type Notice, nameOf } from "./protocol.js";

interface Open {
  readonly session: string;
  readonly ref: HandleRef;
}

/** The handles that a master knows of. They are not replicated: a new master makes them again as they are used. */
export class Handles {
  private readonly byPath = new Map<string, Map<string, Open>>();
  /** Null for one that is closed, so that a late message cannot bring it back. */
  private readonly bySession = new Map<string, Map<string, HandleRef | null>>();

  constructor(private readonly notify: (session: string, notice: Notice) => void) {}

  /** False if it has been closed. */
  use(session: string, ref: HandleRef): boolean {
    const own = this.bySession.get(session) ?? new Map<string, HandleRef | null>();
    if (own.has(ref.id)) return own.get(ref.id) !== null;
    this.bySession.set(session, own.set(ref.id, ref));
    this.byPath.set(ref.path, (this.byPath.get(ref.path) ?? new Map<string, Open>()).set(ref.id, { session, ref }));
    return true;
  }

  close(session: string, ref: HandleRef): void {
    this.use(session, ref);
    this.bySession.get(session)?.set(ref.id, null);
    this.forget(ref);
  }

  /** Returns the paths that it had open. */
  endSession(session: string): string[] {
    const refs = [...(this.bySession.get(session)?.values() ?? [])].filter((ref) => ref !== null);
    this.bySession.delete(session);
    for (const ref of refs) this.forget(ref);
    return refs.map(({ path }) => path);
  }

  isOpen(path: string, instance: number): boolean {
    return [...(this.byPath.get(path)?.values() ?? [])].some(({ ref }) => ref.instance === instance);
  }

  tellHolder(path: string, handle: string): void {
    const open = this.byPath.get(path)?.get(handle);
    if (open?.ref.events.includes("conflicting-request"))
      this.notify(open.session, { kind: "conflicting-request", handle });
  }

  announce([path, before, after]: Applied["changes"][number]): void {
    const isRewritten = before?.stat.contentGeneration !== after?.stat.contentGeneration;
    if (isRewritten) this.tell(directoryOf(path), "child-changed", undefined, nameOf(path));
    if (before === undefined) return;
    const { instance, lockGeneration } = before.stat;
    if (after === null) this.tell(path, "handle-invalid", instance);
    else if (isRewritten) this.tell(path, "contents-changed", instance);
    else if (after.stat.lockGeneration !== lockGeneration) this.tell(path, "lock-acquired", instance);
  }

  private tell(path: string, kind: HandleEvent, instance: number | undefined, child?: string): void {
    for (const { session, ref } of this.byPath.get(path)?.values() ?? [])
      if (ref.events.includes(kind) && ref.instance === (instance ?? ref.instance))
        this.notify(session, { kind, handle: ref.id, child });
  }

  private forget({ path, id }: HandleRef): void {
    if (this.byPath.get(path)?.delete(id) && this.byPath.get(path)?.size === 0) this.byPath.delete(path);
  }
}
