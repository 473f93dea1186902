// Which job's task runs next, and where.

export interface JobView {
  readonly user: number;
  readonly arrivedAt: number;
  /** Tasks. */
  readonly running: number;
  /** The seconds of work that the master takes it still to need. Every policy is told the same. */
  readonly demandS: number;
  /** What its next task is, if one is ready. */
  readonly ready?: TaskKind;
}

export type TaskKind = "map" | "reduce";

/** What a heartbeat tells. */
export interface NodeReport {
  readonly slots: Readonly<Record<TaskKind, number>>;
  readonly cores: number;
  readonly gigahertz: number;
  readonly cpuUse: number;
  readonly freeMemoryMb: number;
  readonly freeDiskGb: number;
  readonly diskMbPerS: number;
}

export interface NodeView {
  readonly report: NodeReport;
  readonly free: Readonly<Record<TaskKind, number>> /** In a row. */;
  readonly failures: number;
}

export interface Situation<Job extends JobView, Node extends NodeView> {
  /** Unfinished, in the order of arrival. */
  readonly jobs: readonly Job[];
  /** Healthy. */
  readonly nodes: readonly Node[];
  /** The one whose heartbeat has just come. */
  readonly caller: Node;
  readonly now: number;
}

/** It is asked again until it has nothing to start. */
export type JobPolicy = <Job extends JobView, Node extends NodeView>(
  situation: Situation<Job, Node>,
) => [Job, Node] | undefined;

const fits = ({ ready }: JobView, { free }: NodeView): boolean => ready !== undefined && free[ready] > 0;

/** As in Hadoop, the caller's slots go to the job of the lowest rank, and none stays idle while a job could use it. */
function byRank(rankOf: (job: JobView, userRunning: number) => number): JobPolicy {
  return ({ jobs, caller }) => {
    const running = new Map<number, number>();
    for (const job of jobs) running.set(job.user, (running.get(job.user) ?? 0) + job.running);
    const rank = (job: JobView): number => rankOf(job, running.get(job.user) as number);
    const [first] = jobs.filter((job) => fits(job, caller)).sort((a, b) => rank(a) - rank(b));
    return first && [first, caller];
  };
}

/** Each term is near 1 for a small idle machine. */
export function capacityOf({ report, free, failures }: NodeView): number {
  const { cores, gigahertz, cpuUse, freeMemoryMb, freeDiskGb, diskMbPerS } = report;
  const processor = (cores * gigahertz * (1 - cpuUse)) / 3;
  return (
    0.2 * (free.map / 2) +
    0.1 * free.reduce +
    0.4 * processor +
    0.2 * (freeMemoryMb / 512) +
    0.05 * (freeDiskGb / 64) +
    0.05 * (diskMbPerS / 100) -
    0.2 * failures
  );
}

const QUEUE_COUNT = 2;

function dplb(mostJobs: number): JobPolicy {
  /** The jobs that have begun. */
  const queueOf = new Map<JobView, number>();
  return ({ jobs, nodes, now }) => {
    const priorityOf = ({ arrivedAt, demandS }: JobView): number => (now - arrivedAt + demandS) / demandS;
    const queues = Array.from({ length: QUEUE_COUNT }, (_, queue) =>
      nodes.filter((_node, place) => place % QUEUE_COUNT === queue).sort((a, b) => capacityOf(b) - capacityOf(a)),
    );
    const capacities = queues.map((own) => own.reduce((sum, node) => sum + capacityOf(node), 0));
    const byCapacity = [...queues.keys()].sort((a, b) => capacities[b] - capacities[a]);
    const mayBegin = jobs.filter((job) => queueOf.has(job)).length < mostJobs;
    for (const job of jobs
      .filter((one) => mayBegin || queueOf.has(one))
      .sort((a, b) => priorityOf(b) - priorityOf(a))) {
      for (const queue of [queueOf.get(job) ?? byCapacity[0], ...byCapacity]) {
        const node = queues[queue].find((one) => fits(job, one));
        if (node === undefined) continue;
        queueOf.set(job, queue);
        return [job, node];
      }
    }
    return undefined;
  };
}

// More than any job runs at once, so that its own count only settles ties between users.
const PER_USER = 2 ** 20;

export const JOB_POLICIES = {
  dplb,
  fifo: () => byRank(() => 0),
  /** A queue of equal share for each user, first come first served within it. Spare capacity is lent. */
  capacity: () => byRank((_, userRunning) => userRunning),
  /** Equal shares between users, and between each user's jobs. */
  fair: () => byRank((job, userRunning) => userRunning * PER_USER + job.running),
  /** Shortest job first: the one with the least work left. */
  sjf: () => byRank(({ demandS }) => demandS),
} satisfies Record<string, (mostJobs: number) => JobPolicy>;
