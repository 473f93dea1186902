// The public names of "motesim/labs": running labs, writing them, and the protocols.

import type { Lab } from "./cluster/lab.js";
import { type CheckOptions, type CheckResult, checkLabs } from "./experiment/lab-check.js";
import { type LabOptions, runOneLab } from "./experiment/lab-runs.js";
import { checkIsLab, Labs, loadLabs } from "./experiment/lab-subject.js";
import { asOneCommand } from "./experiment/output/files-in-use.js";
import { warnOnConsole } from "./experiment/run.js";
import type { LabRow } from "./scenario/labs/run.js";
import type { LabSettings } from "./scenario/labs/schema.js";
import { flatten, type Settings } from "./scenario/settings.js";

export { CLOUD_POLICIES, type CloudPolicy } from "./balancing/cloud/policies.js";
export { JobMaster } from "./balancing/jobs/master.js";
export { JOB_POLICIES, type JobPolicy } from "./balancing/jobs/policies.js";
export { Migrator } from "./balancing/migration.js";
export { Balancer } from "./balancing/web/balancer.js";
export { WEB_POLICIES, type WebPolicy } from "./balancing/web/policies.js";
export type { Cluster } from "./cluster/cluster.js";
export { FAULT_KINDS, type FaultKind, injectNow } from "./cluster/faults.js";
export { type Consistency, findInconsistency, History, type Operation } from "./cluster/history.js";
export { defineLab, type Metrics, NETWORK_FAULTS, setting, type Trial } from "./cluster/lab.js";
export {
  type Disk,
  every,
  type Message,
  type Port,
  type Process,
  type Program,
  pick,
  randomWaitS,
  type Timer,
  withBackoff,
} from "./cluster/port.js";
export { overReliableChannels } from "./cluster/reliable.js";
export { all, Bell, sleep, startTask, synced, type Task, waitFor } from "./cluster/task.js";
export { Bully } from "./coordination/bully.js";
export { compareStamps, happenedBefore, LamportClock, VectorClock } from "./coordination/clocks.js";
export { Accounts } from "./coordination/commit/accounts.js";
export { Coordinator } from "./coordination/commit/coordinator.js";
export { Participant } from "./coordination/commit/participant.js";
export type { Resource } from "./coordination/commit/protocol.js";
export { CellRig } from "./coordination/labs/lock/rig.js";
export { type Cell, LockClient, type OpenOptions } from "./coordination/lock/client.js";
export type { DatabaseState } from "./coordination/lock/database.js";
export { type Handle, LockError, unless } from "./coordination/lock/handle.js";
export { Mirror } from "./coordination/lock/mirror.js";
export type { Acl, HandleEvent, Refusal, Sequencer, SessionEvent, Stat } from "./coordination/lock/protocol.js";
export { LockProxy } from "./coordination/lock/proxy.js";
export { LockServer, type LockServerOptions } from "./coordination/lock/server.js";
export { becomePrimary, NameFront, openMaking, registerName, Sessioned } from "./coordination/lock/uses.js";
export { OrderedMulticast } from "./coordination/multicast.js";
export { CentralMutex, LamportMutex, RicartAgrawala, TokenRing } from "./coordination/mutex.js";
export type { StateMachine } from "./coordination/paxos/protocol.js";
export { Replica } from "./coordination/paxos/replica.js";
export { RingElection } from "./coordination/ring-election.js";
export { RpcClient, RpcServer } from "./coordination/rpc.js";
export { RpcPeer } from "./coordination/rpc-peer.js";
export { LABS } from "./scenario/labs/bundled.js";
export { Violation } from "./scenario/labs/run.js";
export { BlockClient } from "./storage/blocks/client.js";
export { GatewayServer } from "./storage/gateway/server.js";
export { SinkHost } from "./storage/gateway/sink.js";
export { type Job, mapReduceLab } from "./storage/labs/mapreduce.js";
export { Driver } from "./storage/mapreduce/driver.js";
export type { Stage } from "./storage/mapreduce/stage.js";
export { StorageWorker } from "./storage/mapreduce/worker.js";
export { Cache, CacheClient, Origin } from "./storage/replication/cache.js";
export { BackupClient } from "./storage/replication/primary-backup/client.js";
export { BackupReplica } from "./storage/replication/primary-backup/replica.js";
export { QuorumClient, QuorumReplica } from "./storage/replication/quorum.js";
export type { CheckOptions, CheckResult, Lab, LabOptions, LabRow, LabSettings };

async function prepare(lab: string | Lab, given: LabSettings): Promise<[Labs, Settings]> {
  const name = typeof lab === "string" ? lab : checkIsLab(lab, "the first argument").name;
  const labs = typeof lab === "string" ? await loadLabs({ value: lab }) : new Labs(new Map([[name, lab]]));
  return [labs, flatten({ ...given, lab: name }, undefined, labs.keys)];
}

/** One run, as `motesim lab --json` gives it. It throws a `Violation` if the protocol breaks a promise. */
export async function runLab(lab: string | Lab, settings: LabSettings = {}, options: LabOptions = {}): Promise<LabRow> {
  return asOneCommand(async () =>
    runOneLab(...(await prepare(lab, settings)), { onWarning: warnOnConsole, ...options }),
  );
}

/** As `motesim lab --check`. A lab that is given as an object runs in this thread. */
export async function checkLab(lab: string | Lab, settings: LabSettings, options: CheckOptions): Promise<CheckResult> {
  return checkLabs(
    ...(await prepare(lab, settings)),
    { onWarning: warnOnConsole, ...options },
    typeof lab === "string",
  );
}
