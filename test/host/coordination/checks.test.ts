import { expect, test } from "vitest";
import { SimulatedDisk } from "../../../host/cluster/disk.js";
import { Namespace } from "../../../host/coordination/lock/namespace.js";
import { Sessions } from "../../../host/coordination/lock/sessions.js";
import { StampedQueue } from "../../../host/coordination/stamped-queue.js";
import {
  Accounts,
  Bully,
  CentralMutex,
  Coordinator,
  LABS,
  RicartAgrawala,
  RingElection,
  TokenRing,
  VectorClock,
} from "../../../host/labs.js";
import { check, firstViolation, plant } from "../../support/clusters.js";

const FEWER_SEEDS = {
  "lock-service": 25,
  gateway: 20,
  cache: 10,
  "job-scheduling": 5,
  "process-migration": 15,
  "web-balancing": 10,
  "cloud-policy": 40,
};

test.each([...LABS.keys()])("%s keeps its promises under random faults", async (name) => {
  const result = await check(name, FEWER_SEEDS[name] ?? 150);
  expect(result.found).toEqual([]);
  expect(result.faults_injected > result.seeds).toBe(LABS.get(name).tolerates.length > 0);
});

test.each([
  { proxies: 2, shards: 2 },
  { case: "failover" },
  { case: "mirror" },
  { case: "names", proxies: 1 },
  { case: "scale", duration: 60 },
])("so does the lock service with %j", async (settings) => {
  const { found, totals } = await check("lock-service", 15, settings);
  expect(found).toEqual([]);
  expect(totals.fail_overs).toBeGreaterThan(15);
});

test.each([
  [
    "a write that skips invalidation",
    "lock-service",
    {},
    Sessions,
    "invalidate",
    (_, _path, done) => done(),
    /not linearizable/,
  ],
  ["a sequencer that is never stale", "lock-service", {}, Namespace, "isValid", () => true, /stale sequencer/],
  [
    "a lock that is given twice",
    "lock-service",
    {},
    Namespace,
    "planAcquire",
    (original, node, ...rest) => original({ ...node, holders: [] }, ...rest),
    /both hold/,
  ],
  [
    "a lock-delay that is ignored",
    "lock-service",
    {},
    Namespace,
    "planAcquire",
    (original, node, ...rest) => original({ ...node, delay: undefined }, ...rest),
    /lock-delay/,
  ],
  [
    "a commit without every vote",
    "two-phase-commit",
    {},
    Coordinator,
    "hasEveryVote",
    (_, missing) => missing.size <= 1,
    /without every vote|both committed and aborted|an audit sees/,
  ],
  [
    "the same in three phases",
    "three-phase-commit",
    {},
    Coordinator,
    "hasEveryVote",
    (_, missing) => missing.size <= 1,
    /without every vote|both committed and aborted|an audit sees/,
  ],
  [
    "a store that takes no locks",
    "two-phase-commit",
    {},
    Accounts,
    "prepare",
    function (original, ...values) {
      this.holders.clear();
      return original(...values);
    },
    /audit|account/,
  ],
  ["a server that does not wait for its disk", "rpc", {}, SimulatedDisk, "sync", (_, done) => done(), /runs twice/],
  [
    "a vector clock that forgets what it hears",
    "logical-clocks",
    {},
    VectorClock,
    "receive",
    function () {
      return this.tick();
    },
    /causality/,
  ],
  [
    "a multicast that does not wait for its peers",
    "logical-clocks",
    {},
    StampedQueue,
    "settledFirst",
    function () {
      return this.entries[0];
    },
    /common order/,
  ],
  [
    "a Lamport mutex that does not either",
    "lamport-mutex",
    {},
    StampedQueue,
    "settledFirst",
    function () {
      return this.entries[0];
    },
    /whose request is later/,
  ],
  ["a reply that is never deferred", "ricart-agrawala", {}, RicartAgrawala, "goesBefore", () => false, /is inside/],
  [
    "a reply that is always deferred",
    "ricart-agrawala",
    {},
    RicartAgrawala,
    "goesBefore",
    function () {
      return this.own !== undefined;
    },
    /no more progress/,
  ],
  [
    "a server that hears a release early",
    "central-mutex",
    {},
    CentralMutex,
    "enter",
    function (original) {
      original();
      this.release();
    },
    /is inside/,
  ],
  [
    "a token that is passed on early",
    "token-ring",
    { hold: 5 },
    TokenRing,
    "enter",
    function (original) {
      original();
      this.release();
    },
    /is inside/,
  ],
  [
    "a bully that does not wait for answers",
    "bully",
    {},
    Bully,
    "wait",
    (original, seconds, action) => original(seconds / 20, action),
    /takes the lead/,
  ],
  [
    "a ring that passes on any id",
    "ring-election",
    {},
    RingElection,
    "receive",
    function (original, from, message) {
      return message.type === "election" && message.id !== this.port.id
        ? this.pass("election", message.id)
        : original(from, message);
    },
    /for the leader/,
  ],
])("the check catches %s", async (_, name, settings, Class, method, body, violation) => {
  plant(Class, method, body);
  expect(await firstViolation(name, settings, 400)).toMatch(violation);
});
