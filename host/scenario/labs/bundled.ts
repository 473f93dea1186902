import type { Lab } from "../../cluster/lab.js";
import { COMMIT_LABS } from "../../coordination/labs/commit.js";
import { bully, ringElection } from "../../coordination/labs/elections.js";
import { lockService } from "../../coordination/labs/lock/index.js";
import { logicalClocks } from "../../coordination/labs/logical-clocks.js";
import { MUTEX_LABS } from "../../coordination/labs/mutexes.js";
import { rpc } from "../../coordination/labs/rpc.js";

const ALL = [logicalClocks, ...MUTEX_LABS, bully, ringElection, rpc, ...COMMIT_LABS, lockService] as Lab[];

export const LABS: ReadonlyMap<string, Lab> = new Map(ALL.map((lab) => [lab.name, lab]));
