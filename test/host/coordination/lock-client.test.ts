import { describe, expect, test } from "vitest";
import {
  CellRig,
  injectNow,
  LockClient,
  LockServer,
  Mirror,
  openMaking,
  startTask,
  unless,
} from "../../../host/labs.js";
import { cellOf, clusterOf, pass } from "../../support/clusters.js";

const at = (name) => `/ls/local/${name}`;
const CREATE = { create: {} };

describe.each([{}, { shards: 3 }, { proxies: 1 }])("a cell with %j", (shape) => {
  test("files have contents, generations and a checksum", () => {
    const { join, does } = cellOf(shape);
    const client = join();
    const file = does(client.open(at("f"), { create: { contents: "é" } }));
    const first = does(file.getStat());
    expect([file.wasCreated, first]).toMatchObject([
      true,
      { length: 2, contentGeneration: 0, lockGeneration: 0, aclGeneration: 0 },
    ]);
    expect(does(file.setContents("two", 0)).checksum).not.toBe(first.checksum);
    expect(() => does(file.setContents("three", 0))).toThrow("generation-differs");
    expect(() => does(file.setContents("x".repeat(256 * 1024 + 1)))).toThrow("too-large");
    expect(does(file.setContents("x".repeat(256 * 1024))).contentGeneration).toBe(2);
    expect(does(file.setContents("é")).checksum).toBe(first.checksum);
    expect(() => does(client.open(at("f"), { create: { isExclusive: true } }))).toThrow("exists");

    does(file.delete());
    const again = does(client.open(at("f"), CREATE));
    expect(does(again.getStat()).instance).toBeGreaterThan(first.instance);
    expect(() => does(file.getStat())).toThrow("handle-invalid");
    for (const path of ["/ls/other/f", at("a/../f"), at("a//f")])
      expect(() => does(client.open(path))).toThrow("bad-argument");
  });

  test("directories list their children, and go only when empty and on one partition", () => {
    const { join, does } = cellOf(shape);
    const client = join();
    expect(() => does(client.open(at("d/e/f"), CREATE))).toThrow("not-found");
    const files = ["b", "a"].map((name) => does(openMaking(client, at(`d/e/${name}`))));
    const directory = does(client.open(at("d/e")));
    expect([...does(directory.readDir()).keys()]).toEqual(["a", "b"]);
    const isSplit = !client.sharePartition(at("d/e"), at("d/e/a"));
    expect(isSplit).toBe(shape.shards > 1);
    expect(() => does(directory.delete())).toThrow(isSplit ? "cross-partition" : "not-empty");
    for (const file of files) does(file.delete());
    if (isSplit) return;
    does(directory.delete());
    expect(() => does(client.open(at("d/e")))).toThrow("not-found");
  });

  test("ACLs are inherited at creation, and checked at Open", () => {
    const { join, does } = cellOf(shape);
    const [ann, bob] = [join("ann"), join("bob")];
    const acl = { read: null, write: ["ann"], changeAcl: ["ann"] };
    does(ann.open(at("d"), { create: { isDirectory: true, acl } }));
    const file = does(ann.open(at("d/f"), { ...CREATE, rights: ["read", "write", "changeAcl"] }));
    expect(does(file.getStat()).acl).toEqual(acl);
    expect(() => does(bob.open(at("d/f")))).toThrow("denied");
    expect(() => does(bob.open(at("d/g"), CREATE))).toThrow("denied");
    const reading = does(bob.open(at("d/f"), { rights: ["read"] }));
    for (const task of [reading.setContents("x"), reading.acquire(), reading.setAcl(acl), reading.delete()])
      expect(() => does(task)).toThrow("denied");
    does(file.setAcl({ ...acl, write: null }));
    expect(does(does(bob.open(at("d/f"))).setContents("x")).aclGeneration).toBe(1);
  });

  test("locks are shared or exclusive, and advisory", () => {
    const { join, does, wait } = cellOf(shape);
    const events = [];
    const [a, b, c] = [join(), join(), join()].map((client) =>
      does(
        client.open(at("l"), {
          ...CREATE,
          events: ["conflicting-request", "lock-acquired"],
          onEvent: (event) => events.push(`${client.id} ${event}`),
        }),
      ),
    );
    const shared = does(a.acquire("shared"));
    expect(does(b.tryAcquire("shared"))).toEqual(shared);
    expect(does(c.tryAcquire())).toBeUndefined();
    does(c.setContents("no lock is needed"));
    startTask(c.acquire());
    does(a.release());
    wait(5);
    expect(c.holdsLock).toBe(false);
    does(b.close());
    wait(1);
    expect(c.getSequencer()).toMatchObject({ mode: "exclusive", generation: shared.generation + 1 });
    expect(() => does(a.release())).toThrow("not-held");
    expect(events.filter((event) => event.endsWith("acquired")).length).toBe(5);
    expect(new Set(events.filter((event) => event.endsWith("request"))).size).toBe(2);
  });

  test("a failed holder's lock waits out its delay, its sequencer goes stale, and its ephemeral file goes", () => {
    const { cluster, join, does } = cellOf(shape);
    const [holder, next] = [join(), join()];
    const sequencer = does(does(holder.open(at("l"), { ...CREATE, lockDelayS: 40 })).acquire());
    does(holder.open(at("alive"), { create: { isEphemeral: true } }));
    const guarded = does(next.open(at("data"), CREATE));
    guarded.setSequencer(sequencer);
    does(guarded.setContents("in time"));
    cluster.crash(holder.id);
    const crashedAtS = cluster.nowS;
    does(does(next.open(at("l"))).acquire());
    expect(cluster.nowS - crashedAtS).toBeGreaterThan(40);
    expect(cluster.nowS - crashedAtS).toBeLessThan(40 + 25);
    expect(does(next.checkSequencer(sequencer))).toBe(false);
    expect(() => does(guarded.setContents("too late"))).toThrow("stale-sequencer");
    expect(() => does(next.open(at("alive")))).toThrow("not-found");
    expect(() => does(next.open(at("l"), { lockDelayS: 61 }))).toThrow("bad-argument");
  });

  test("Poison ends a call that waits, and a closed handle never gets the lock", () => {
    const { join, does, wait } = cellOf(shape);
    const [a, b, c] = [join(), join(), join()].map((client) => does(client.open(at("l"), CREATE)));
    does(a.acquire());
    const outcomes = [];
    startTask(unless(["poisoned"], b.acquire()), (outcome) => outcomes.push(outcome));
    wait(1);
    b.poison();
    expect(outcomes).toEqual([undefined]);
    expect(() => does(b.getStat())).toThrow("poisoned");
    does(b.close());
    does(a.release());
    expect(does(c.tryAcquire())).toBeDefined();
  });

  test("events tell of changes", () => {
    const { join, does, wait } = cellOf(shape);
    const [watcher, writer] = [join(), join()];
    const events = [];
    const watching = {
      events: ["contents-changed", "child-changed", "handle-invalid"],
      onEvent: (event, child = "") => events.push(`${event} ${child}`.trim()),
    };
    const file = does(openMaking(writer, at("d/f")));
    for (const name of ["d", "d/f"]) does(watcher.open(at(name), watching));
    does(file.setContents("new"));
    does(file.delete());
    wait(1);
    expect(events.sort()).toEqual(["child-changed f", "child-changed f", "contents-changed", "handle-invalid"]);
  });

  test("a cached read costs no message, and a write waits for a cache that it cannot reach", () => {
    const { cluster, join, does } = cellOf(shape);
    const [reader, writer] = [join(), join()];
    const [read, written] = [reader, writer].map((client) => does(client.open(at("f"), CREATE)));
    does(read.getStat());
    expect(() => does(reader.open(at("absent")))).toThrow("not-found");
    const { messages } = cluster.counts;
    does(read.getStat());
    expect(() => does(reader.open(at("absent")))).toThrow("not-found");
    expect(cluster.counts.messages).toBe(messages);
    injectNow(cluster, { type: "partition", node: reader.id, duration: 20 });
    does(written.setContents("new"));
    expect(reader.heard).toEqual(["jeopardy"]);
    expect(does(unless(["session-expired"], read.getContentsAndStat()))?.contents).not.toBe("");
  });
});

test("a session goes through jeopardy to safety in a fail-over, with its handles, and orphans are removed", () => {
  const { cluster, rig, join, does, wait } = cellOf();
  const [stayer, leaver] = [join(), join()];
  const lock = does(stayer.open(at("kept"), { create: { isEphemeral: true } }));
  const sequencer = does(lock.acquire());
  does(leaver.open(at("orphan"), { create: { isEphemeral: true } }));
  injectNow(cluster, { type: "crash", node: rig.replicas[0], duration: 25 });
  cluster.crash(leaver.id);
  wait(20);
  expect([stayer.heard, lock.holdsLock]).toEqual([["jeopardy"], false]);
  const before = cluster.nowS;
  does(lock.setContents("after"));
  // No call is served until the dead client's lease has run out.
  expect(cluster.nowS - before).toBeGreaterThan(5 + 12);
  expect([stayer.heard, lock.holdsLock]).toEqual([["jeopardy", "master-failed-over", "safe"], true]);
  wait(70);
  expect(does(stayer.checkSequencer(sequencer))).toBe(true);
  expect([...does(does(stayer.open("/ls/local")).readDir()).keys()]).toEqual(["kept"]);
});

test("a session that hears nothing expires after its lease and 45 s of grace", () => {
  const { cluster, join, does, wait } = cellOf();
  const client = join();
  const file = does(client.open(at("f"), CREATE));
  injectNow(cluster, { type: "partition", node: client.id });
  wait(56);
  expect(client.heard).toEqual(["jeopardy"]);
  wait(2);
  expect(client.heard).toEqual(["jeopardy", "expired"]);
  expect(() => does(file.getStat())).toThrow("session-expired");
});

test("writes need a majority, and a replica that was away catches up from a snapshot", () => {
  const { cluster, rig, join, does } = cellOf();
  const file = does(join().open(at("f"), CREATE));
  const [first, second, third] = rig.replicas[0].filter((id) => id !== rig.masterOf());
  for (const id of [first, second]) cluster.crash(id);
  for (let count = 0; count < 100; count++) does(file.setContents(String(count)));
  cluster.crash(third);
  expect(() => does(file.setContents("minority"), 10)).toThrow("still waiting");
  cluster.restart(first);
  expect(does(file.setContents("majority")).contentGeneration).toBe(102);
  expect(rig.metrics().snapshots_installed).toBe(1);
});

test("a backup starts a new cell, with the files and without the locks", () => {
  const backups = [];
  const old = cellOf({ backup: { everyS: 10, save: (state) => backups.push(JSON.stringify(state)) } });
  const file = old.does(openMaking(old.join(), at("d/f"), { create: { contents: "saved" } }));
  const sequencer = old.does(file.acquire());
  old.wait(11);
  old.does(file.setContents("not saved"));
  const { join, does } = cellOf({ restore: JSON.parse(backups.at(-1)) });
  const client = join();
  const restored = does(client.open(at("d/f")));
  expect(does(restored.getContentsAndStat()).contents).toBe("saved");
  expect(does(restored.tryAcquire())).toBeDefined();
  expect(does(client.checkSequencer(sequencer))).toBe(false);
});

test("a late copy of an Open that found nothing keeps no ephemeral file alive", () => {
  const { cluster, rig, join, does, wait } = cellOf();
  const [looker, maker] = [join(), join()];
  for (const client of [looker, maker]) does(client.open(at("warm"), CREATE));
  injectNow(cluster, { type: "echo", node: looker.id, duration: 2, one_way: true });
  expect(() => does(looker.open(at("f")))).toThrow("not-found");
  const file = does(maker.open(at("f"), { create: { isEphemeral: true } }));
  wait(3);
  does(file.close());
  wait(1);
  expect(rig.nodeAt(at("f"))).toBeUndefined();
});

describe("a directory whose children are on another partition", () => {
  const splitPath = (client) => ["a", "b", "c", "d"].map(at).find((path) => !client.sharePartition(path, `${path}/f`));

  test("refuses what would take two steps, and stays as it was", () => {
    const { join, does } = cellOf({ shards: 3 });
    const client = join();
    const path = splitPath(client);
    expect(() => does(client.open(path, { create: { isDirectory: true, isEphemeral: true } }))).toThrow(
      "cross-partition",
    );
    const directory = does(
      client.open(path, { create: { isDirectory: true }, rights: ["read", "write", "changeAcl"] }),
    );
    for (const task of [directory.setAcl({ read: [], write: [], changeAcl: [] }), directory.delete()])
      expect(() => does(task)).toThrow("cross-partition");
    expect(does(directory.getStat()).aclGeneration).toBe(0);
    expect(does(join().open(`${path}/f`, CREATE)).wasCreated).toBe(true);
  });

  test("is whole, with its ACL, although its maker dies between the partitions", () => {
    const { cluster, rig, join, does, wait } = cellOf({ shards: 3 });
    const [maker, ann, bob] = [join("ann"), join("ann"), join("bob")];
    const path = splitPath(maker);
    rig.onChanged(() => cluster.crash(maker.id));
    startTask(maker.open(path, { create: { isDirectory: true, acl: { read: null, write: ["ann"], changeAcl: [] } } }));
    wait(10);
    expect(cluster.isUp(maker.id)).toBe(false);
    expect(() => does(bob.open(`${path}/f`, CREATE))).toThrow("denied");
    expect(does(ann.open(`${path}/f`, CREATE)).wasCreated).toBe(true);
  });

  test("is emptied by a mirror, which goes on with the rest", () => {
    const { cluster, rig, join, does, wait } = cellOf({ shards: 3 });
    const global = new CellRig(cluster, "global", { nodes: 1, shards: 1, proxies: 0 });
    const [writer, reader] = [join("", global), join()];
    const name = [..."abcd"].find((one) => !reader.sharePartition(at(`copy/${one}`), at(`copy/${one}/f`)));
    const file = does(openMaking(writer, `/ls/global/m/${name}/f`));
    const [id] = cluster.take(1, "mirror");
    const ends = [
      { cell: global.cellFor(id), path: "/ls/global/m" },
      { cell: rig.cellFor(id), path: at("copy") },
    ];
    cluster.start(id, (port) => new Mirror(port, ...ends));
    wait(10);
    does(file.delete());
    does(does(writer.open(`/ls/global/m/${name}`)).delete());
    does(writer.open("/ls/global/m/z", CREATE));
    wait(1);
    expect([...does(does(reader.open(at(`copy/${name}`))).readDir()).keys()]).toEqual([]);
    expect(does(reader.open(at("copy/z"))).wasCreated).toBe(false);
  });
});

test("a mirror follows a tree, deletions included", () => {
  const { cluster, rig, join, does, wait } = cellOf();
  const global = new CellRig(cluster, "global", { nodes: 3, shards: 1, proxies: 0 });
  const [writer, reader] = [join("", global), join()];
  const [kept, dropped] = ["a/kept", "a/b/dropped"].map((name) => does(openMaking(writer, `/ls/global/m/${name}`)));
  const [id] = cluster.take(1, "mirror");
  cluster.start(
    id,
    (port) =>
      new Mirror(port, { cell: global.cellFor(id), path: "/ls/global/m" }, { cell: rig.cellFor(id), path: at("copy") }),
  );
  wait(3);
  does(reader.open(at("copy/a/b/dropped")));
  does(kept.setContents("new"));
  does(dropped.delete());
  wait(1);
  expect(does(does(reader.open(at("copy/a/kept"))).getContentsAndStat()).contents).toBe("new");
  expect(() => does(reader.open(at("copy/a/b/dropped")))).toThrow("not-found");
});

test.each([
  [5, 12],
  [30, 30],
  [90, 60],
])("%d sessions at one KeepAlive a second get leases of %d s", (clients, leaseS) => {
  const cluster = clusterOf(1 + clients);
  cluster.start(1, (port) => new LockServer(port, { cell: "local", replicas: [1], keepAlivesPerS: 1 }));
  for (const id of cluster.ids.slice(1))
    cluster.start(id, (port) => {
      const client = new LockClient(port, { name: "local", partitions: [[1]] });
      startTask(client.open("/ls/local"));
      return client;
    });
  pass(cluster, 100);
  const margins = new Set();
  cluster.sent.subscribe(({ message }) => margins.add(Math.round(6 * message.marginS)));
  pass(cluster, 100);
  expect(margins).toContain(leaseS);
});
