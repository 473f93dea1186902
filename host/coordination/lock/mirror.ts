import type { Port, Process } from "../../cluster/port.js";
import { Bell, sleep, type Task, waitFor } from "../../cluster/task.js";
import type { Cell, LockClient } from "./client.js";
import { type Handle, unless } from "./handle.js";
import { type ClientMessage, type Stat, timingOf } from "./protocol.js";
import { openMaking, Reader, Sessioned } from "./uses.js";

/** Keeps a directory of one cell the same as a directory of another. Events tell it when; checksums tell it what. */
export class Mirror implements Process<ClientMessage> {
  private readonly source: Sessioned;
  private readonly copy: Sessioned;
  private readonly changed = new Bell();

  constructor(
    private readonly port: Port<ClientMessage>,
    from: { cell: Cell; path: string },
    to: { cell: Cell; path: string },
  ) {
    // Events are lost in a fail-over.
    this.copy = new Sessioned(port, to.cell, () => waitFor(() => {}), this.changed.ring);
    this.source = new Sessioned(
      port,
      from.cell,
      (client) => this.follow(client, from.path, to.path),
      this.changed.ring,
    );
  }

  receive(from: number, message: ClientMessage): void {
    this.source.receive(from, message);
    this.copy.receive(from, message);
  }

  private *follow(client: LockClient, from: string, to: string): Task {
    const [watched, reader] = [new Map<string, Handle>(), new Reader(client)];
    while (!client.hasExpired) {
      const isWhole = yield* unless(
        ["session-expired", "not-found", "handle-invalid", "not-empty", "wrong-kind"],
        this.match(client, reader, watched, from, to),
      );
      yield* isWhole ? this.changed.wait() : sleep(this.port, timingOf(this.port).longestRetryS);
    }
  }

  private *match(
    client: LockClient,
    reader: Reader,
    watched: Map<string, Handle>,
    from: string,
    to: string,
  ): Task<true> {
    const source =
      watched.get(from) ??
      (yield* client.open(from, { rights: ["read"], events: ["child-changed"], onEvent: this.changed.ring }));
    watched.delete(from);
    const wanted = yield* source.readDir();
    watched.set(from, source);
    const copies = yield* this.using(to, true, (directory) => directory.readDir());
    for (const [name, stat] of copies)
      if (wanted.get(name)?.isDirectory !== stat.isDirectory && !(yield* this.remove(`${to}/${name}`, stat)))
        wanted.delete(name);
    for (const [name, stat] of wanted) {
      if (stat.isDirectory) yield* this.match(client, reader, watched, `${from}/${name}`, `${to}/${name}`);
      else if (copies.get(name)?.checksum !== stat.checksum || copies.get(name)?.isDirectory) {
        const contents = yield* reader.read(`${from}/${name}`);
        if (contents !== undefined)
          yield* this.using(`${to}/${name}`, false, (file) => file.setContents(contents), contents);
      }
    }
    return true;
  }

  /** False for a directory that the copy's partitions cannot delete. It stays, with no files. */
  private *remove(path: string, { isDirectory }: Stat): Task<boolean> {
    const children = isDirectory ? yield* this.using(path, true, (directory) => directory.readDir()) : [];
    let isEmpty = true;
    for (const [name, stat] of children) if (!(yield* this.remove(`${path}/${name}`, stat))) isEmpty = false;
    function* deleted(node: Handle): Task<true> {
      yield* node.delete();
      return true;
    }
    return isEmpty && ((yield* unless(["cross-partition"], this.using(path, isDirectory, deleted))) ?? false);
  }

  private *using<Result>(
    path: string,
    isDirectory: boolean,
    use: (handle: Handle) => Task<Result>,
    contents?: string,
  ): Task<Result> {
    const handle = yield* openMaking(this.copy.client, path, { create: { isDirectory, contents } });
    try {
      return yield* use(handle);
    } finally {
      yield* handle.close();
    }
  }
}
