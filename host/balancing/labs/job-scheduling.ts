import type { Cluster } from "../../cluster/cluster.js";
import { FAULT_KINDS } from "../../cluster/faults.js";
import { defineLab, meanOf, setting, spreadOf, sumOf } from "../../cluster/lab.js";
import { timingOf } from "../../coordination/lock/protocol.js";
import { InputError } from "../../kernel/errors.js";
import { generateDocuments, KMeans, VOCABULARY } from "../jobs/k-means.js";
import { Job, JobMaster, type JobTask, KNOWLEDGE } from "../jobs/master.js";
import { JOB_POLICIES } from "../jobs/policies.js";
import { type JobMessage, Tracker } from "../jobs/tracker.js";

const DOCUMENTS_PER_MAP = 200;
// A map task of the usual size then takes about 5 s.
const STEPS_PER_S = 80_000;
const USERS = 3;
const SAMPLES_PER_S = 4;

/** Each task must give its result once, and only after those of every earlier phase. */
function watched(cluster: Cluster, phases: JobTask[][]): JobTask[][] {
  const due = phases.map((tasks) => new Set(tasks));
  return phases.map((tasks, phase) =>
    tasks.map((task) => ({
      ...task,
      onDone(): void {
        cluster.check(due[phase].delete(task), "a task's result is taken twice");
        cluster.check(phase === 0 || due[phase - 1].size === 0, "a task ends before the phase that it builds on");
        task.onDone();
      },
    })),
  );
}

function phasesOf(means: KMeans, iterations: number): JobTask[][] {
  const { documents, centreCount } = means;
  const maps = (): JobTask[] =>
    Array.from({ length: Math.ceil(documents.length / DOCUMENTS_PER_MAP) }, (_, index) => {
      const [from, until] = [index * DOCUMENTS_PER_MAP, Math.min(documents.length, (index + 1) * DOCUMENTS_PER_MAP)];
      return {
        kind: "map",
        workS: (sumOf(documents.slice(from, until).map(({ length }) => length)) * centreCount) / STEPS_PER_S,
        onDone: () => means.map(from, until),
      };
    });
  const reduce: JobTask = {
    kind: "reduce",
    workS: (VOCABULARY * centreCount) / STEPS_PER_S,
    onDone: () => means.reduce(),
  };
  return Array.from({ length: iterations }, () => [maps(), [reduce]]).flat();
}

export const jobScheduling = defineLab({
  name: "job-scheduling",
  summary: "Schedulers of k-means jobs on unequal workers",
  nodes: setting.whole(3, 1, 100, "Workers. Every third has two cores and twice the memory"),
  settings: {
    policy: setting.choice(Object.keys(JOB_POLICIES) as (keyof typeof JOB_POLICIES)[], "The scheduler"),
    knowledge: setting.choice(
      KNOWLEDGE,
      "What every policy is told of a job's remaining work: an estimate from the tasks that have ended, the truth, or nothing",
    ),
    documents: setting.whole(14_578, 1, 1_000_000, "Documents, shared out unequally among the jobs"),
    centres: setting.whole(200, 1, 1000, "Centres of each job"),
    jobs: setting.whole(12, 1, 200, "Jobs, from three users"),
    iterations: setting.whole(3, 1, 100, "Rounds of each job"),
    arrival_s: setting.seconds(
      120,
      0,
      1e6,
      "The jobs come at random within this time. On a slow network all times stretch",
    ),
    parallel_jobs: setting.whole(8, 1, 1000, "The most that dplb runs at once"),
    failure: setting.real(0, 0, 0.9, "The chance that a task fails on the first worker"),
  },
  tolerates: FAULT_KINDS,
  processes({ nodes, documents, centres, jobs }) {
    if (documents < centres * jobs)
      throw new InputError(`${jobs} jobs with ${centres} centres need at least ${centres * jobs} documents`);
    return 1 + nodes;
  },
  start(cluster, values) {
    const { secondS } = timingOf(cluster);
    const [masterId] = cluster.take(1, "master");
    const workers = cluster.take(values.nodes, "worker");
    const machines = workers.map((_, place) => ({
      cores: place % 3 === 2 ? 2 : 1,
      memoryMb: place % 3 === 2 ? 1024 : 512,
      failure: place === 0 ? values.failure : 0,
    }));
    const trackers: Tracker[] = [];
    for (const [place, id] of workers.entries())
      cluster.start<JobMessage>(id, (port) => {
        trackers[place] = new Tracker(port, masterId, machines[place], secondS);
        return trackers[place];
      });

    // Most jobs are small, and a few large.
    const weights = Array.from({ length: values.jobs }, () => 30 ** cluster.random());
    const documents = generateDocuments(values.documents, cluster.seed);
    const spare = values.documents - values.jobs * values.centres;
    const endOf = (count: number): number =>
      count * values.centres + Math.round((spare * sumOf(weights.slice(0, count))) / sumOf(weights));
    const all = weights.map((_, job) => new KMeans(documents.slice(endOf(job), endOf(job + 1)), values.centres));
    const timesS: number[] = [];
    let [master, workS, taskCount] = [undefined as JobMaster | undefined, 0, 0];
    cluster.start<JobMessage>(masterId, (port) => {
      master = new JobMaster(port, JOB_POLICIES[values.policy](values.parallel_jobs), secondS, values.knowledge);
      for (const [place, means] of all.entries()) {
        const [atS, phases] = [
          place === 0 ? 0 : cluster.random() * values.arrival_s * secondS,
          watched(cluster, phasesOf(means, values.iterations)),
        ];
        workS += sumOf(phases.flat().map((task) => task.workS));
        taskCount += phases.flat().length;
        const onFinished = (): void => {
          const isLast = timesS.push(cluster.nowS - atS) === values.jobs;
          cluster.check(!isLast || master?.counts.doneTasks === taskCount, "a job takes a failed task for done");
        };
        cluster.after(atS, () => master?.submit(new Job(place % USERS, port.now(), phases, onFinished)));
      }
      return master;
    });

    const cores = sumOf(machines.map((machine) => machine.cores));
    const samples = { spread: [] as number[], cpu: [] as number[], memory: [] as number[] };
    const sample = (): void => {
      const reports = trackers.map(({ report }, place) =>
        cluster.isUp(workers[place]) ? report : { ...report, cpuUse: 0, freeMemoryMb: machines[place].memoryMb },
      );
      samples.spread.push(spreadOf(reports.map(({ cpuUse }) => cpuUse)));
      samples.cpu.push(sumOf(reports.map((report) => report.cpuUse * report.cores)) / cores);
      samples.memory.push(
        1 - sumOf(reports.map(({ freeMemoryMb }) => freeMemoryMb)) / sumOf(machines.map(({ memoryMb }) => memoryMb)),
      );
      if (timesS.length < values.jobs) cluster.after(secondS / SAMPLES_PER_S, sample);
    };
    sample();
    return {
      busyS: (values.arrival_s + workS / cores) * secondS,
      crashable: workers,
      isDone: () => timesS.length === values.jobs,
      progress: () => master?.counts.doneTasks ?? 0,
      finish: () => ({
        job_time_mean_s: meanOf(timesS),
        load_spread: meanOf(samples.spread),
        cpu_use: meanOf(samples.cpu),
        memory_use: meanOf(samples.memory),
        failed_tasks: master?.counts.failedTasks ?? 0,
        set_aside: master?.counts.setAside ?? 0,
        inertia: sumOf(all.map(({ distances }) => sumOf(distances))),
      }),
    };
  },
  headline: ["time_s", "job_time_mean_s", "load_spread", "cpu_use", "memory_use"],
});
