import { EVERY_FAULT } from "../../cluster/faults.js";
import { defineLab, setting, sumOf } from "../../cluster/lab.js";
import { pick } from "../../cluster/port.js";
import { exchangeS } from "../../coordination/commit/protocol.js";
import { InputError } from "../../kernel/errors.js";
import { copyOn, QuorumClient, type QuorumMessage, QuorumReplica } from "../replication/quorum.js";
import { QuorumWatch } from "../watches/quorum.js";
import { RegisterUsers } from "./register-users.js";

// In exchanges of a question and its answer.
const [THINK, REPAIR_EVERY] = [4, 20];

export const quorum = defineLab({
  name: "quorum",
  summary: "Read and write quorums, with two-phase commit and background repair",
  nodes: setting.whole(5, 1, 50, "Replicas, N"),
  settings: {
    r: setting.whole(0, 0, 50, "Replicas that a read asks; 0 for a majority"),
    w: setting.whole(0, 0, 50, "Replicas that a write changes; 0 for a majority"),
    clients: setting.whole(4, 1, 50, "Clients"),
    calls: setting.whole(50, 1, 10_000, "About how many calls each makes"),
    keys: setting.whole(3, 1, 1000, "Keys"),
    write_share: setting.real(0.3, 0, 1, "The share of calls that write"),
    repair: setting.flag(true, "Replicas pass their copies on in the background"),
    strict: setting.flag(
      true,
      "A history that is not linearizable is a violation. Otherwise stale reads are only counted",
    ),
  },
  tolerates: EVERY_FAULT,
  totals: ["reads", "writes", "stale_reads", "aborted_writes", "repairs"],
  processes({ nodes, r, w, clients }) {
    if (Math.max(r, w) > nodes) throw new InputError(`r and w can be at most the ${nodes} replicas`);
    return nodes + clients;
  },
  start(cluster, values) {
    const majority = Math.floor(values.nodes / 2) + 1;
    const quorums = {
      replicas: cluster.take(values.nodes, "replica"),
      r: values.r || majority,
      w: values.w || majority,
    };
    new QuorumWatch(cluster, quorums, values.strict);
    const [stepS, keys] = [exchangeS(cluster), Array.from({ length: values.keys }, (_, key) => `key ${key}`)];
    const busyS = values.calls * (THINK + 1) * stepS;
    const users = new RegisterUsers(cluster, {
      thinkS: THINK * stepS,
      untilS: busyS,
      writeShare: values.write_share,
      keyOf: (port) => pick(port, keys),
    });
    const [replicas, clients]: [QuorumReplica[], QuorumClient[]] = [[], []];
    for (const id of quorums.replicas)
      cluster.start<QuorumMessage>(
        id,
        (port) =>
          replicas[
            replicas.push(new QuorumReplica(port, quorums.replicas, values.repair ? REPAIR_EVERY * stepS : undefined)) -
              1
          ],
      );
    for (const id of cluster.take(values.clients, "client")) {
      cluster.start<QuorumMessage>(id, (port) => {
        const client = new QuorumClient(port, quorums);
        clients.push(client);
        users.start(port, client);
        return client;
      });
    }
    const agreeOn = (key: string): boolean =>
      new Set(quorums.replicas.filter((id) => cluster.isUp(id)).map((id) => copyOn(cluster.diskOf(id), key).value))
        .size === 1;
    return {
      busyS,
      isDone: () => users.isDone && (!values.repair || keys.every(agreeOn)),
      progress: () => users.endedCount,
      finish: () => ({
        ...users.finish(values.strict ? "linearizable" : undefined),
        aborted_writes: sumOf(clients.map(({ abortedCount }) => abortedCount)),
        repairs: sumOf(replicas.map(({ repairedCount }) => repairedCount)),
      }),
    };
  },
});
