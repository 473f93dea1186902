import { expect, test } from "vitest";
import { Acceptor } from "../../../host/coordination/paxos/acceptor.js";
import { Leader } from "../../../host/coordination/paxos/leader.js";
import { Replica } from "../../../host/coordination/paxos/replica.js";
import { firstViolation, plant } from "../../support/clusters.js";

function ignoringItsPromise(original, from, message) {
  const { promised } = this;
  this.promised = Math.min(promised, message.ballot);
  original(from, message);
  this.promised = Math.max(promised, this.promised);
}

/** Takes over as if, at each entry, only the first of those promises had reported anything. */
const trusting = (order) => (original, campaign) => {
  const taken = new Set();
  const promises = order([...campaign.promises]).map(([id, promise]) => [
    id,
    { ...promise, entries: promise.entries.filter(([index]) => !taken.has(index) && taken.add(index)) },
  ]);
  original({ ...campaign, promises: new Map(promises) });
};

test.each([
  ["an acceptor accepts a lower ballot", Acceptor, "onAccept", ignoringItsPromise, /accepts ballot/],
  ["an acceptor promises a lower ballot", Acceptor, "onPrepare", ignoringItsPromise, /promises ballot \d+ after/],
  ...["promise", "accepted"].map((type) => [
    `a reply of type ${type} is sent before it is synced`,
    Acceptor,
    "replyOnceSafe",
    function (original, to, reply) {
      if (reply.type !== type) return original(to, reply);
      this.port.disk.sync(() => {});
      this.port.send(to, reply);
    },
    /safely on disk/,
  ]),
  ["a new leader takes the first value", Replica, "takeOver", trusting((all) => all), /highest ballot/],
  ["a new leader takes the last value", Replica, "takeOver", trusting((all) => all.reverse()), /highest ballot/],
  [
    "a promise leaves out its last entry",
    Acceptor,
    "replyOnceSafe",
    (original, to, reply) => original(to, reply.entries ? { ...reply, entries: reply.entries.slice(0, -1) } : reply),
    /does not report/,
  ],
  [
    "an acceptor forgets its lease in a crash",
    Acceptor,
    "grantLease",
    (original, to) => to > 0 && original(to),
    /lease that it granted/,
  ],
  ["a master reads after its lease ends", Leader, "holdsLease", () => true, /without a majority's lease/],
  [
    "a master's lease allows for no drift",
    Leader,
    "advance",
    function (original) {
      this.port = { ...this.port, drift: 0 };
      original();
    },
    /without a majority's lease/,
  ],
])("the documented check of 100 seeds sees that %s", async (_, Class, method, body, violation) => {
  plant(Class, method, body);
  expect(await firstViolation("lock-service", {}, 100)).toMatch(violation);
});
