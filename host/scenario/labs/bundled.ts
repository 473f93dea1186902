import { cloudPolicy } from "../../balancing/labs/cloud-policy.js";
import { jobScheduling } from "../../balancing/labs/job-scheduling.js";
import { processMigration } from "../../balancing/labs/process-migration.js";
import { webBalancing } from "../../balancing/labs/web-balancing.js";
import type { Lab } from "../../cluster/lab.js";
import { COMMIT_LABS } from "../../coordination/labs/commit.js";
import { bully, ringElection } from "../../coordination/labs/elections.js";
import { lockService } from "../../coordination/labs/lock/index.js";
import { logicalClocks } from "../../coordination/labs/logical-clocks.js";
import { MUTEX_LABS } from "../../coordination/labs/mutexes.js";
import { rpc } from "../../coordination/labs/rpc.js";
import { cache } from "../../storage/labs/cache.js";
import { gateway } from "../../storage/labs/gateway.js";
import { locality, meterJob } from "../../storage/labs/mapreduce.js";
import { primaryBackup } from "../../storage/labs/primary-backup.js";
import { quorum } from "../../storage/labs/quorum.js";

const ALL = [
  logicalClocks,
  ...MUTEX_LABS,
  bully,
  ringElection,
  rpc,
  ...COMMIT_LABS,
  lockService,
  primaryBackup,
  quorum,
  cache,
  meterJob,
  locality,
  jobScheduling,
  cloudPolicy,
  processMigration,
  webBalancing,
  gateway,
] as Lab[];

export const LABS: ReadonlyMap<string, Lab> = new Map(ALL.map((lab) => [lab.name, lab]));
