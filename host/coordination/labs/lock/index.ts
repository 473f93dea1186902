import { EVERY_FAULT } from "../../../cluster/faults.js";
import { defineLab, setting } from "../../../cluster/lab.js";
import { InputError } from "../../../kernel/errors.js";
import { failover } from "./failover.js";
import { mirror } from "./mirror.js";
import { mixed } from "./mixed.js";
import { names } from "./names.js";
import { CellRig, processesOf } from "./rig.js";
import { scale } from "./scale.js";

const CASES = { mixed, failover, scale, mirror, names };
// The history checker's work grows faster than the number of clients.
const MOST_MIXED_CLIENTS = 200;
// Our assumption: a server that can take 10,000 messages a second.
const USUAL_SERVICE_S = 0.0001;

export const lockService = defineLab({
  name: "lock-service",
  summary: "Locks and small files on Multi-Paxos, after Chubby",
  nodes: setting.whole(5, 1, 15, "Replicas of each partition"),
  settings: {
    case: setting.choice(
      ["mixed", "failover", "scale", "mirror", "names"],
      "Random calls under a checker; locks through a master's crash; the load on the masters; the lag of a mirror; or a primary and its name",
    ),
    clients: setting.whole(10, 1, 40_000, "Clients"),
    shards: setting.whole(1, 1, 64, "Partitions of the namespace, each with its own replicas"),
    proxies: setting.whole(0, 0, 1000, "Proxies in front of each partition"),
    duration: setting.seconds(300, 1, 86_400, "Seconds of work. On a slow network all times stretch with the leases"),
    think: setting.seconds(2, 0.01, 1000, "Mean seconds between a client's calls"),
    outage: setting.seconds(
      30,
      0.001,
      10_000,
      "Seconds for which the master (failover) or the primary (names) stays down",
    ),
    down: setting.whole(1, 1, 15, "Replicas that crash in case failover, the master first"),
    session_lease_s: setting.seconds(
      0,
      0,
      60,
      "A session's lease, from 12; or 0 for one that grows with the number of sessions",
    ),
    wan_delay_s: setting.seconds(
      0.125,
      0,
      10,
      "In case mirror, one way between the sites of the global cell's replicas and that of the local cell",
    ),
    wan_mbps: setting.real(100, 0.001, 1e6, "Megabits a second of each link between those sites"),
  },
  tolerates: EVERY_FAULT,
  totals: [
    "fail_overs",
    "replica_recoveries",
    "snapshots_installed",
    "jeopardies",
    "sessions_expired",
    "operations",
    "cached_reads",
    "locks_acquired",
    "stale_sequencers_refused",
  ],
  processes(values) {
    if (values.down > values.nodes)
      throw new InputError(`down is ${values.down}, and there are only ${values.nodes} replicas`);
    if (values.session_lease_s > 0 && values.session_lease_s < 12)
      throw new InputError("session_lease_s is from 12 to 60, or 0");
    if (values.case === "mixed" && values.clients > MOST_MIXED_CLIENTS)
      throw new InputError(
        `case mixed checks the history of up to ${MOST_MIXED_CLIENTS} clients: for more, use case scale`,
      );
    return processesOf(values) + values.clients + (CASES[values.case].extraProcesses?.(values) ?? 0);
  },
  serviceS: (values) => (CASES[values.case].isTimed ? USUAL_SERVICE_S : 0),
  wires: (values) => CASES[values.case].wires?.(values) ?? [],
  start(cluster, values) {
    const rig = new CellRig(cluster, "local", values, { sessionLeaseS: values.session_lease_s || undefined });
    const trial = CASES[values.case].start(cluster, rig, values);
    return {
      ...trial,
      longestWaitS: rig.longestWaitS,
      leader: () => rig.masterOf(),
      finish: () => ({ ...trial.finish(), ...rig.metrics() }),
    };
  },
});
