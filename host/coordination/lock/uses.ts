// What the lock service is for: sessions that start again, primaries, names and mirrors.

import type { Port, Process } from "../../cluster/port.js";
import { startTask, type Task, waitFor } from "../../cluster/task.js";
import { type Cell, LockClient } from "./client.js";
import { type Handle, unless } from "./handle.js";
import type { ClientMessage, Sequencer, SessionEvent } from "./protocol.js";

/** Runs `work` with a client, and again with a new one whenever the session expires. */
export class Sessioned implements Process<ClientMessage> {
  client!: LockClient;

  constructor(
    private readonly port: Port<ClientMessage>,
    private readonly cell: Cell,
    private readonly work: (client: LockClient) => Task<unknown>,
    private readonly onSession?: (event: SessionEvent) => void,
  ) {
    this.begin();
  }

  receive(from: number, message: ClientMessage): void {
    this.client.receive(from, message);
  }

  private begin(): void {
    const onSession = (event: SessionEvent): void => {
      this.onSession?.(event);
      if (event === "expired") this.port.after(0, () => this.begin());
    };
    this.client = new LockClient(this.port, this.cell, { onSession });
    startTask(unless(["session-expired"], this.work(this.client)));
  }
}

/** Opens a path, and makes it and the directories above it if need be. */
export function* openMaking(
  client: LockClient,
  path: string,
  options: Parameters<LockClient["open"]>[1] = {},
): Task<Handle> {
  const making = { ...options, create: options.create ?? {} };
  const handle = yield* unless(["not-found"], client.open(path, making));
  if (handle !== undefined) return handle;
  const directory = yield* openMaking(client, path.slice(0, path.lastIndexOf("/")), {
    rights: [],
    create: { isDirectory: true },
  });
  yield* directory.close();
  return yield* client.open(path, making);
}

/** Waits to become the primary, and writes `identity` where the others can read it. */
export function* becomePrimary(
  client: LockClient,
  path: string,
  identity: string,
  lockDelayS = 0,
): Task<{ handle: Handle; sequencer: Sequencer }> {
  const handle = yield* openMaking(client, path, { lockDelayS });
  const sequencer = yield* handle.acquire();
  handle.setSequencer(sequencer);
  yield* handle.setContents(identity);
  return { handle, sequencer };
}

/** The name is gone when the session is. */
export function* registerName(client: LockClient, name: string, address: string): Task<Handle> {
  const handle = yield* openMaking(client, `/ls/${client.cell.name}/names/${name}`, {
    create: { isEphemeral: true, contents: address },
  });
  if (!handle.wasCreated) yield* handle.setContents(address);
  return handle;
}

/** Reads files by path, from the cache where it can. */
export class Reader {
  private readonly handles = new Map<string, Handle>();

  constructor(private readonly client: LockClient) {}

  /** Undefined if there is no such file. */
  *read(path: string): Task<string | undefined> {
    for (;;) {
      const opened =
        this.handles.get(path) ??
        (yield* unless(["not-found", "bad-argument", "denied"], this.client.open(path, { rights: ["read"] })));
      if (opened === undefined) return undefined;
      // Another read may have opened it meanwhile.
      const handle = this.handles.get(path) ?? opened;
      if (handle !== opened) startTask(opened.close());
      this.handles.set(path, handle);
      const file = yield* unless(["handle-invalid", "poisoned"], handle.getContentsAndStat());
      if (file !== undefined) return file.contents;
      if (this.handles.get(path) === handle) this.handles.delete(path);
      yield* handle.close();
    }
  }
}

export type NameMessage =
  | { readonly type: "query"; readonly id: number; readonly name: string }
  /** No address: there is no such name. */
  | { readonly type: "answer"; readonly id: number; readonly address?: string; readonly ttlS: number };

/** Answers in the manner of DNS, for clients that have no library and no session. */
export class NameFront implements Process<ClientMessage | NameMessage> {
  private readonly session: Sessioned;
  private reader!: Reader;

  constructor(
    private readonly port: Port<ClientMessage | NameMessage>,
    private readonly cell: Cell,
    private readonly ttlS: number,
  ) {
    const keep = (client: LockClient): Task => {
      this.reader = new Reader(client);
      return waitFor(() => {});
    };
    this.session = new Sessioned(port, cell, keep);
  }

  receive(from: number, message: ClientMessage | NameMessage): void {
    if (message.type === "query") startTask(unless(["session-expired"], this.answer(from, message)));
    else if (message.type !== "answer") this.session.receive(from, message);
  }

  private *answer(to: number, { id, name }: NameMessage & { type: "query" }): Task {
    const address = yield* this.reader.read(`/ls/${this.cell.name}/names/${name.toLowerCase()}`);
    this.port.send(to, { type: "answer", id, address, ttlS: this.ttlS });
  }
}
