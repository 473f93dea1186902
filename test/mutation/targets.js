// The protocols' files, and the checks that must catch a bug in each. The seeds take the checks in turn.

const LOCK = { lab: "lock-service" };
const PROXIED = { ...LOCK, proxies: 1 };
const MIRROR = { ...LOCK, case: "mirror", clients: 3, duration: 100 };
const PRIMARY = [
  { lab: "primary-backup" },
  { lab: "primary-backup", mode: "local-write", shards: 2 },
  { lab: "primary-backup", standby: "cold", think: 0.3 },
];
const COMMIT = [{ lab: "two-phase-commit" }, { lab: "three-phase-commit" }];
const MUTEXES = ["lamport-mutex", "ricart-agrawala", "central-mutex", "token-ring"].map((lab) => ({ lab }));
const MAPREDUCE = [{ lab: "mapreduce" }, { lab: "locality", replicas: 2, kill: 1 }];
const GATEWAY = { lab: "gateway", nodes: 4 };
const JOBS = { lab: "job-scheduling", documents: 2000, centres: 20, jobs: 4, failure: 0.2, arrival_s: 20 };

const each = (folder, names, checks) => names.map((name) => [`host/${folder}/${name}.ts`, checks]);

export const TARGETS = new Map([
  ...each("cluster", ["reliable"], [MUTEXES[1]]),
  ...each("coordination", ["clocks", "multicast", "stamped-queue"], [{ lab: "logical-clocks" }, MUTEXES[0]]),
  ...each("coordination", ["mutex"], MUTEXES),
  ...each("coordination", ["bully"], [{ lab: "bully" }]),
  ...each("coordination", ["ring-election"], [{ lab: "ring-election" }]),
  ...each("coordination", ["rpc"], [{ lab: "rpc" }]),
  ...each("coordination/commit", ["accounts", "coordinator", "participant"], COMMIT),
  ...each("coordination/paxos", ["acceptor", "leader", "log", "replica"], [LOCK]),
  ...each("coordination/lock", ["server", "database"], [LOCK]),
  ...each("coordination/lock", ["master"], [LOCK, LOCK, PRIMARY[1]]),
  ...each("coordination/lock", ["sessions", "link"], [LOCK, PROXIED]),
  ...each("coordination/lock", ["proxy"], [PROXIED]),
  ...each("coordination/lock", ["mirror"], [MIRROR, { ...MIRROR, nodes: 3, shards: 3 }]),
  ...each("storage/replication", ["quorum"], [{ lab: "quorum" }]),
  ...each("storage/replication", ["cache"], [{ lab: "cache", keys: 5, write_share: 0.2, duration: 10, lease_s: 1 }]),
  ...each("storage/replication/primary-backup", ["client", "log", "primary", "replica"], PRIMARY),
  ...each(
    "storage/blocks",
    ["client", "server"],
    [{ lab: "locality", nodes: 8, replicas: 2, block_rows: 50 }, MAPREDUCE[0], GATEWAY],
  ),
  ...each("storage/mapreduce", ["driver", "worker"], MAPREDUCE),
  ...each("storage/gateway", ["server", "sink"], [GATEWAY]),
  ...each("balancing", ["migration"], [{ lab: "process-migration", nodes: 10 }]),
  ...each("balancing/jobs", ["master", "tracker"], [JOBS]),
]);
