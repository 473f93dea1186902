import { every, type Port, type Process } from "../../cluster/port.js";
import type { JobPolicy, JobView, NodeReport, NodeView, TaskKind } from "./policies.js";
import type { Attempt, JobMessage } from "./tracker.js";

export interface JobTask {
  readonly kind: TaskKind;
  readonly workS: number /** Takes its result, once. */;
  onDone(): void;
}

/** What the policy is told of a job's work: its tasks at the mean time of those that have ended, the truth, or nothing. */
export const KNOWLEDGE = ["estimated", "exact", "none"] as const;
export type Knowledge = (typeof KNOWLEDGE)[number];

/** Its phases run one after the other. */
export class Job implements JobView {
  running = 0;
  demandS = 0;
  workLeftS: number;
  tasksLeft: number;
  private waiting: JobTask[];

  constructor(
    readonly user: number,
    readonly arrivedAt: number,
    private readonly phases: JobTask[][],
    private readonly onFinished: () => void,
  ) {
    this.tasksLeft = phases.flat().length;
    this.workLeftS = phases.flat().reduce((sum, { workS }) => sum + workS, 0);
    this.waiting = phases.shift() ?? [];
  }

  get ready(): TaskKind | undefined {
    return this.waiting[0]?.kind;
  }

  get isFinished(): boolean {
    return this.running === 0 && this.waiting.length === 0;
  }

  take(): JobTask {
    this.running++;
    return this.waiting.shift() as JobTask;
  }

  end(task: JobTask, isDone: boolean): void {
    this.running--;
    if (!isDone) {
      this.waiting.unshift(task);
      return;
    }
    task.onDone();
    this.workLeftS -= task.workS;
    this.tasksLeft--;
    if (this.isFinished) this.waiting = this.phases.shift() ?? [];
    if (this.isFinished) this.onFinished();
  }
}

class Node implements NodeView {
  failures = 0;
  asideUntil = Number.NEGATIVE_INFINITY;
  readonly attempts = new Map<number, { attempt: Attempt; job: Job; task: JobTask; beganAt: number }>();

  constructor(
    readonly id: number,
    public report: NodeReport,
    public life: number,
    public sentAt: number,
    public heardAt: number,
  ) {}

  get free(): Record<TaskKind, number> {
    const free = { ...this.report.slots };
    for (const { task } of this.attempts.values()) free[task.kind]--;
    return free;
  }
}

// Under every policy, a node that keeps failing is set aside until it is repaired. Times are in a LAN's seconds.
const [FAILURES_TO_SET_ASIDE, REPAIR, SILENCE] = [4, 120, 10];

export class JobMaster implements Process<JobMessage> {
  readonly counts = { doneTasks: 0, failedTasks: 0, setAside: 0 };
  private jobs: Job[] = [];
  private readonly nodes = new Map<number, Node>();
  private attemptCount = 0;
  private doneTasksS = 0;

  constructor(
    private readonly port: Port<JobMessage>,
    private readonly policy: JobPolicy,
    private readonly secondS: number,
    private readonly knowledge: Knowledge = "estimated",
  ) {
    every(port, secondS, () => {
      for (const node of this.nodes.values()) if (!this.isHeard(node)) this.giveUp(node);
    });
  }

  submit(job: Job): void {
    this.jobs.push(job);
  }

  receive(from: number, message: JobMessage): void {
    const { port } = this;
    if (message.type !== "heartbeat" || message.sentAt < (this.nodes.get(from)?.sentAt ?? message.sentAt)) return;
    const { life, sentAt, report, attempts } = message;
    const node = this.nodes.get(from) ?? new Node(from, report, life, sentAt, port.now());
    if (life !== node.life) this.giveUp(node);
    this.nodes.set(from, Object.assign(node, { report, life, sentAt, heardAt: port.now() }));
    const ended = attempts.filter(([, state]) => state !== "running");
    for (const [id, state] of ended) this.end(node, id, state === "done");

    for (const other of this.schedule(node)) if (other !== node) this.order(other, []);
    if (ended.length > 0 || node.attempts.size > attempts.length - ended.length)
      this.order(
        node,
        ended.map(([id]) => id),
      );
  }

  private isHeard({ heardAt }: Node): boolean {
    return this.port.now() - heardAt < SILENCE * this.secondS;
  }

  private order({ id, life, attempts }: Node, forget: readonly number[]): void {
    this.port.send(id, { type: "orders", life, launch: [...attempts.values()].map(({ attempt }) => attempt), forget });
  }

  /** Returns the nodes that get new tasks. */
  private schedule(caller: Node): Set<Node> {
    const now = this.port.now();
    const nodes = [...this.nodes.values()]
      .filter((node) => this.isHeard(node) && now >= node.asideUntil)
      .sort((a, b) => a.id - b.id);
    const given = new Set<Node>();
    this.jobs = this.jobs.filter((job) => !job.isFinished);
    for (const job of this.jobs) job.demandS = this.demandOf(job);
    const ask = (): [Job, Node] | undefined =>
      nodes.includes(caller) ? this.policy({ jobs: this.jobs, nodes, caller, now }) : undefined;
    for (let choice = ask(); choice !== undefined; choice = ask()) {
      const [job, node] = choice;
      const task = job.take();
      node.attempts.set(++this.attemptCount, {
        attempt: { id: this.attemptCount, kind: task.kind, workS: task.workS },
        job,
        task,
        beganAt: now,
      });
      given.add(node);
    }
    return given;
  }

  private demandOf({ workLeftS, tasksLeft }: Job): number {
    const { doneTasks } = this.counts;
    const taskS = doneTasks === 0 ? this.secondS : this.doneTasksS / doneTasks;
    return { estimated: tasksLeft * taskS, exact: workLeftS * this.secondS, none: this.secondS }[this.knowledge];
  }

  private end(node: Node, id: number, isDone: boolean): void {
    const own = node.attempts.get(id);
    if (own === undefined) return;
    node.attempts.delete(id);
    this.counts[isDone ? "doneTasks" : "failedTasks"]++;
    own.job.end(own.task, isDone);
    if (isDone) this.doneTasksS += this.port.now() - own.beganAt;
    node.failures = isDone ? 0 : node.failures + 1;
    if (node.failures < FAILURES_TO_SET_ASIDE) return;
    [node.failures, node.asideUntil] = [0, this.port.now() + REPAIR * this.secondS];
    this.counts.setAside++;
  }

  private giveUp(node: Node): void {
    for (const { job, task } of node.attempts.values()) job.end(task, false);
    node.attempts.clear();
  }
}
