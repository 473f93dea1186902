// Clients that read, write and lock a few files at random, under a checker.

import type { Cluster } from "../../../cluster/cluster.js";
import { History } from "../../../cluster/history.js";
import { type Port, pick, randomWaitS } from "../../../cluster/port.js";
import { all, sleep, startTask, type Task } from "../../../cluster/task.js";
import type { LockClient } from "../../lock/client.js";
import { type Handle, unless } from "../../lock/handle.js";
import { type ClientMessage, type File, type Sequencer, timingOf } from "../../lock/protocol.js";
import { openMaking, Sessioned } from "../../lock/uses.js";
import type { LockCase } from "./case.js";
import { LockWatch } from "./lock-watch.js";
import type { CellRig } from "./rig.js";

const FILES = ["a/one", "a/two", "b/three"].map((name) => `/ls/local/${name}`);
// Clients make and delete these, as ephemeral or permanent nodes.
const [PASSING_DIRECTORY, PASSING_FILE] = ["/ls/local/passing", "/ls/local/passing/file"];
const CACHED = [...FILES, PASSING_FILE];
const LOCKS = ["a/lock", "b/lock"];
const RACES = ["not-found", "handle-invalid", "cross-partition"] as const;

class Audit {
  readonly history = new History();
  readonly locks: LockWatch;
  readonly counts = { jeopardies: 0, sessions_expired: 0, cached_reads: 0, stale_sequencers_refused: 0 };
  /** By path: the newest generation that anybody has been given. */
  readonly newest = new Map<string, number>();
  /** By process, its present one. */
  readonly clients = new Map<number, LockClient>();
  readonly ephemeralPaths = new Set<string>();
  writeCount = 0;
  endedCount = 0;

  constructor(
    readonly cluster: Cluster,
    private readonly rig: CellRig,
  ) {
    this.locks = new LockWatch(cluster);
    rig.onChanged((path) => {
      const { isEphemeral, isDirectory } = rig.nodeAt(path)?.stat ?? {};
      if (isEphemeral && !isDirectory) this.ephemeralPaths.add(path);
      else this.ephemeralPaths.delete(path);
      for (const id of this.clients.keys()) this.reviewCache(id, path);
    });
    cluster.stepped.subscribe((id) => {
      if (this.clients.has(id)) for (const path of CACHED) this.reviewCache(id, path);
    });
  }

  /** A stale copy is wrong whether or not its client happens to read it. */
  private reviewCache(id: number, path: string): void {
    const { cluster } = this;
    const copy = cluster.isUp(id) && cluster.hasTrueClocks ? this.clients.get(id)?.cached(path) : undefined;
    if (copy === undefined) return;
    const { stat } = this.rig.nodeAt(path) ?? {};
    cluster.check(
      copy?.stat.instance === stat?.instance && copy?.stat.contentGeneration === stat?.contentGeneration,
      () => `P${id} could read a stale copy of ${path} from its cache, which is not linearizable`,
    );
  }
}

/** One session's work. */
class Worker {
  private readonly files: Handle[] = [];
  private readonly lastRead = new Map<Handle, File>();

  constructor(
    private readonly port: Port<ClientMessage>,
    private readonly client: LockClient,
    private readonly audit: Audit,
    private readonly thinkS: number,
    private readonly sequencers: Sequencer[],
  ) {}

  *workUntil(isOver: () => boolean): Task {
    const { port, files } = this;
    for (const path of FILES) files.push(yield* openMaking(this.client, path));
    while (!isOver()) {
      yield* sleep(port, randomWaitS(port, this.thinkS));
      const [draw, file] = [port.random(), pick(port, files)];
      // A client that only reads is never held up, and so shows what a deposed master or a stale cache serves.
      if (draw < 0.55 || port.id % 4 === 0) yield* this.read(file);
      else if (draw < 0.7) yield* this.write(file);
      else if (draw < 0.8) yield* this.write(file, this.lastRead.get(file));
      else if (draw < 0.9) yield* this.lock();
      else if (draw < 0.93) yield* this.checkSequencer();
      else if (draw < 0.97) yield* unless(RACES, this.churn());
      else yield* this.comeAndGo();
      this.audit.endedCount++;
    }
    yield* this.write(files[0]);
    for (const file of files) yield* this.read(file);
  }

  private *read(file: Handle): Task {
    const { audit, client } = this;
    const [end, hits] = [audit.history.begin(this.port.id, file.path), client.cacheHits];
    const read = yield* file.getContentsAndStat();
    end(audit.cluster.hasTrueClocks ? { reads: read.contents } : undefined);
    this.lastRead.set(file, read);
    audit.counts.cached_reads += client.cacheHits - hits;
  }

  /** With `seen`, a compare-and-swap. */
  private *write(file: Handle, seen?: File): Task {
    const writes = `${this.port.id}.${++this.audit.writeCount}`;
    const end = this.audit.history.begin(this.port.id, file.path, { reads: seen?.contents, writes });
    const stat = yield* unless(["generation-differs"], file.setContents(writes, seen?.stat.contentGeneration));
    end(stat === undefined ? { missed: seen?.contents } : { reads: seen?.contents, writes });
  }

  private *lock(): Task {
    const { port, audit } = this;
    const lockDelayS = pick(port, [0, timingOf(port).longestLockDelayS / 2]);
    const handle = yield* openMaking(this.client, `/ls/local/${pick(port, LOCKS)}`, { lockDelayS });
    const mode = port.random() < 0.7 ? "exclusive" : "shared";
    const sequencer = yield* port.random() < 0.3 ? handle.acquire(mode) : handle.tryAcquire(mode);
    if (sequencer !== undefined) {
      audit.locks.onAcquired(port.id, handle, lockDelayS);
      audit.newest.set(handle.path, Math.max(sequencer.generation, audit.newest.get(handle.path) ?? 0));
      this.sequencers.push(sequencer);
      yield* sleep(port, randomWaitS(port, 2 * this.thinkS));
      yield* this.read(pick(port, this.files));
      yield* audit.locks.release(handle);
    }
    yield* handle.close();
  }

  /** As a server would that a holder has sent it to. */
  private *checkSequencer(): Task {
    const { audit } = this;
    const sequencer = pick(this.port, this.sequencers.slice(-4));
    if (sequencer === undefined) return;
    const isStale = sequencer.generation < (audit.newest.get(sequencer.path) ?? 0);
    const isValid = yield* this.client.checkSequencer(sequencer);
    const { cluster } = audit;
    cluster.check(!(isStale && isValid && cluster.hasTrueClocks), `a stale sequencer for ${sequencer.path} passes`);
    audit.counts.stale_sequencers_refused += Number(isStale && !isValid);
    // A write under it goes through the log, where it must be refused whatever the clocks do.
    const handle = yield* openMaking(this.client, sequencer.path);
    handle.setSequencer(sequencer);
    yield* unless(["stale-sequencer"], handle.setContents(`P${this.port.id}`));
    yield* handle.close();
  }

  /** An ephemeral file is absent, then there, whatever the cache has heard; and closing it disturbs no other call. */
  private *comeAndGo(): Task {
    const { port, client, audit } = this;
    const path = `/ls/local/a/seen-${++audit.writeCount}`;
    yield* unless(["not-found"], client.open(path));
    const handle = yield* client.open(path, { create: { isEphemeral: true, contents: "here" } });
    yield* sleep(port, randomWaitS(port, this.thinkS));
    const file = yield* unless(["handle-invalid"], handle.getContentsAndStat());
    const { cluster } = audit;
    cluster.check(
      file?.contents === "here" || !cluster.hasTrueClocks,
      `the ephemeral ${path} is gone while it is open`,
    );
    yield* all([this.openAndClose(pick(port, FILES)), this.write(pick(port, this.files)), handle.close()]);
  }

  /** Races with others that do the same. The cell's watch and the audit of caches judge what comes of it. */
  private *churn(): Task {
    const { port, client } = this;
    const directory = yield* client.open(PASSING_DIRECTORY, { create: { isDirectory: true, isEphemeral: true } });
    if (port.random() < 0.5) startTask(directory.close());
    const file = yield* unless(RACES, client.open(PASSING_FILE, { create: { isEphemeral: port.random() < 0.5 } }));
    yield* directory.close();
    if (file === undefined) return;
    yield* sleep(port, randomWaitS(port, this.thinkS));
    for (let reads = 0; reads < 2; reads++) yield* unless(RACES, file.getStat());
    if (port.random() < 0.7) yield* unless(RACES, file.delete());
    yield* file.close();
  }

  private *openAndClose(path: string): Task {
    const handle = yield* unless(["not-found"], this.client.open(path));
    const { cluster } = this.audit;
    cluster.check(handle !== undefined || !cluster.hasTrueClocks, `${path} is not found, although it exists`);
    if (handle !== undefined) yield* handle.close();
  }
}

export const mixed: LockCase = {
  start(cluster: Cluster, rig: CellRig, { clients, duration, think }) {
    const audit = new Audit(cluster, rig);
    const busyS = duration * rig.secondS;
    const working = new Set(cluster.take(clients, "client"));
    const sequencers: Sequencer[] = [];
    for (const id of working) {
      cluster.start<ClientMessage>(id, (port) => {
        function* work(client: LockClient): Task {
          audit.clients.set(id, client);
          yield* new Worker(port, client, audit, think * rig.secondS, sequencers).workUntil(
            () => cluster.nowS >= busyS,
          );
          working.delete(id);
        }
        return new Sessioned(port, rig.cellFor(id), work, (event) => {
          audit.locks.onSession(id, event);
          audit.counts.jeopardies += Number(event === "jeopardy");
          audit.counts.sessions_expired += Number(event === "expired");
        });
      });
    }
    return {
      busyS,
      isDone: () => working.size === 0 && audit.ephemeralPaths.size === 0,
      progress: () => audit.endedCount - working.size,
      finish() {
        const violation = cluster.violation === undefined ? audit.history.violationOf("linearizable") : undefined;
        cluster.check(violation === undefined, violation ?? "");
        return {
          operations: audit.history.size,
          locks_acquired: audit.locks.acquiredCount,
          locks_lost: audit.locks.lostCount,
          ...audit.counts,
        };
      },
    };
  },
};
