import type { Cluster } from "../../cluster/cluster.js";
import { EVERY_FAULT, injectNow } from "../../cluster/faults.js";
import { defineLab, type Lab, mostOf, setting, sumOf } from "../../cluster/lab.js";
import { type Port, pick, randomWaitS } from "../../cluster/port.js";
import { sleep, startTask, type Task, waitFor } from "../../cluster/task.js";
import { Accounts, type Changes } from "../commit/accounts.js";
import { Coordinator } from "../commit/coordinator.js";
import { DECIDED, Participant, PREPARED } from "../commit/participant.js";
import {
  type CommitMessage,
  type Decision,
  exchangeS,
  isDecision,
  type Phases,
  type Standing,
  turnS,
} from "../commit/protocol.js";
import { CommitWatch } from "../watches/commit.js";

type Spoken = CommitMessage<Changes, number[]>;
type Work = ReadonlyMap<number, Changes>;

const ACCOUNTS = ["a", "b", "c", "d", "e", "f"];
const OPENING_BALANCE = 100;
const AUDIT_SHARE = 0.15;

/** What the lab sees of one transaction. */
interface Watched {
  readonly work: Work;
  /** When each participant that voted yes became uncertain. */
  readonly votedAtS: Map<number, number>;
  readonly decisions: Map<number, Decision>;
  /** The kinds of message that were sent before every participant had decided. Each is a round. */
  readonly rounds: Set<string>;
}

class Auditor {
  readonly transactions = new Map<string, Watched>();
  readonly split = new Set<string>();
  uncertainCount = 0;
  longestUncertainS = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly maySplit: boolean,
  ) {
    cluster.sent.subscribe(({ message }) => {
      const watched = this.transactions.get((message as Spoken).id);
      if (watched !== undefined && message.type !== "ack" && watched.decisions.size < watched.work.size)
        watched.rounds.add(message.type);
    });
  }

  begin(id: string, work: Work): void {
    this.transactions.set(id, { work, votedAtS: new Map(), decisions: new Map(), rounds: new Set(["prepare"]) });
  }

  /** A crash can swallow a report, so the disk has the last word. */
  recover(participant: number, port: Port<Spoken>): void {
    for (const [id, { work }] of this.transactions) {
      const decision = port.disk.read<Decision>(DECIDED + id);
      if (work.has(participant) && port.disk.read(PREPARED + id) !== undefined) this.hear(participant, id, "uncertain");
      if (decision !== undefined) this.hear(participant, id, decision);
    }
  }

  hear(participant: number, id: string, standing: Standing): void {
    const { cluster } = this;
    const { votedAtS, decisions } = this.transactions.get(id) as Watched;
    if (decisions.get(participant) === standing) return;
    if (!isDecision(standing)) {
      if (!votedAtS.has(participant) && !decisions.has(participant)) this.uncertainCount++;
      if (!votedAtS.has(participant)) votedAtS.set(participant, cluster.nowS);
      return;
    }
    if ([...decisions.values()].some((other) => other !== standing)) this.split.add(id);
    cluster.check(this.maySplit || !this.split.has(id), `transaction ${id} is both committed and aborted`);
    if (votedAtS.has(participant) && !decisions.has(participant)) {
      this.uncertainCount--;
      this.longestUncertainS = Math.max(this.longestUncertainS, cluster.nowS - (votedAtS.get(participant) as number));
    }
    decisions.set(participant, standing);
  }

  committed(): Watched[] {
    return [...this.transactions.values()].filter(({ decisions }) => [...decisions.values()].includes("commit"));
  }

  checkBalances(stores: ReadonlyMap<number, Accounts>): void {
    for (const [participant, store] of stores) {
      const changes = this.committed().flatMap(({ work }) => work.get(participant) ?? []);
      for (const account of ACCOUNTS) {
        const due = OPENING_BALANCE + sumOf(changes.map(([name, amount]) => (name === account ? amount : 0)));
        this.cluster.check(
          store.balanceOf(account) === due && due >= 0,
          `account ${account} of P${participant} holds ${store.balanceOf(account)}, and the committed transactions give ${due}`,
        );
      }
    }
  }
}

/** One participant pays each of the others. */
function transfer(port: Port<Spoken>, participants: readonly number[], amount: number): Work {
  const payer = pick(port, participants);
  return new Map(
    participants.map((id) => [
      id,
      [[pick(port, ACCOUNTS), id === payer ? -amount * (participants.length - 1) : amount]],
    ]),
  );
}

/** Stops the coordinator at the worst moment of the first transaction. */
function stageFailure(cluster: Cluster, which: string, phases: Phases, outageS: number): void {
  const [coordinator, first] = cluster.ids;
  const crash = (): void => injectNow(cluster, { type: "crash", node: coordinator, duration: outageS });
  const lastBefore = { termination: "decision", blocked: "vote", partition: phases === 3 ? "precommit" : "decision" }[
    which
  ];
  let votes = 0;
  const stopWatching = (which === "blocked" ? cluster.received : cluster.sent).subscribe(({ message }) => {
    if (message.type !== lastBefore || (which === "blocked" && ++votes < cluster.ids.length - 1)) return;
    stopWatching();
    if (which === "blocked") {
      crash();
      return;
    }
    // Only the first participant gets this message.
    const duration = which === "partition" ? outageS : cluster.delayS;
    injectNow(cluster, { type: "partition", node: [coordinator, first], duration });
    if (which === "termination") cluster.after(cluster.delayS, crash);
  });
}

function commitLab(name: string, summary: string, phases: Phases): Lab {
  return defineLab({
    name,
    summary,
    nodes: setting.whole(4, 3, 100, "The coordinator and the participants"),
    settings: {
      case: setting.choice(
        ["normal", "termination", "blocked", "partition"],
        "A stream of transactions; or just one, whose coordinator dies after telling one participant, dies before telling any, or is cut off with one",
      ),
      transactions: setting.whole(40, 1, 100_000, "Transfers and audits, two at a time, in the normal case"),
      outage: setting.real(
        1000,
        100,
        1e6,
        "How long the other cases' fault lasts, in exchanges of a question and its answer",
      ),
    },
    tolerates: phases === 2 ? EVERY_FAULT : ["crashes"],
    headline: ["messages", "committed", "rounds", "uncertain_max_s"],
    start(cluster, { nodes, case: which, transactions, outage }) {
      const [coordinatorId] = cluster.take(1, "coordinator");
      const participants = cluster.take(nodes - 1, "store");
      const outageS = outage * exchangeS(cluster);
      const maySplit = which === "partition" && phases === 3;
      const auditor = new Auditor(cluster, maySplit);
      new CommitWatch(cluster, phases, maySplit);
      const stores = new Map<number, Accounts>();
      let [left, underWay, lastS] = [which === "normal" ? transactions : 1, 0, 0];
      let committedAtS = 0;
      const awaitsCommit = (): boolean => committedAtS < cluster.calmFromS;

      function* work(port: Port<Spoken>, coordinator: Coordinator<Changes, number[]>, isFirstLane: boolean): Task {
        // To abort everything would be atomic too, so once the faults have healed a transaction must commit.
        while (left > 0 || (isFirstLane && awaitsCommit())) {
          const isAudit = left === 0 || (which === "normal" && port.random() < AUDIT_SHARE);
          if (left === 0) yield* sleep(port, cluster.calmFromS - cluster.nowS);
          const amount = which === "normal" ? Math.floor(port.random() * Math.floor(OPENING_BALANCE / nodes)) + 1 : 1;
          const changes: Work = isAudit
            ? new Map(participants.map((id) => [id, ACCOUNTS.map((account) => [account, 0])]))
            : transfer(port, participants, amount);
          [left, underWay] = [Math.max(0, left - 1), underWay + 1];
          const total = yield* waitFor<number | undefined>((resume) =>
            auditor.begin(
              coordinator.run(changes, (decision, readings) =>
                resume(decision === "commit" ? sumOf([...readings.values()].flat()) : undefined),
              ),
              changes,
            ),
          );
          underWay--;
          if (total !== undefined) committedAtS = cluster.nowS;
          cluster.check(
            !isAudit || total === undefined || total === participants.length * ACCOUNTS.length * OPENING_BALANCE,
            `an audit sees a total of ${total}`,
          );
          yield* sleep(port, port.delayS + randomWaitS(port, exchangeS(port)));
        }
      }

      for (const id of participants) {
        cluster.start<Spoken>(id, (port) => {
          stores.set(id, new Accounts(port.disk, OPENING_BALANCE));
          auditor.recover(id, port);
          return new Participant(port, stores.get(id) as Accounts, phases, (transaction, standing) => {
            if (isDecision(standing)) port.note(standing);
            auditor.hear(id, transaction, standing);
          });
        });
      }
      if (which !== "normal") stageFailure(cluster, which, phases, outageS);
      cluster.start<Spoken>(coordinatorId, (port) => {
        const coordinator = new Coordinator<Changes, number[]>(port, phases);
        underWay = 0;
        for (let lane = 0; lane < 2; lane++) startTask(work(port, coordinator, lane === 0));
        return coordinator;
      });
      // Done is when nothing has been said for a while, so that late votes and acks are in.
      cluster.sent.subscribe(() => {
        lastS = cluster.nowS;
      });
      const quietS = 2 * exchangeS(cluster);
      const wake = (): void => cluster.after(quietS, wake);
      wake();
      return {
        busyS:
          which === "normal"
            ? (transactions * exchangeS(cluster) * (phases - 0.5)) / 2
            : outageS + nodes * turnS(cluster),
        leader: () => coordinatorId,
        isDone: () =>
          left === 0 &&
          !awaitsCommit() &&
          underWay === 0 &&
          auditor.uncertainCount === 0 &&
          cluster.nowS > lastS + quietS,
        progress: () => transactions - left,
        longestWaitS: nodes * turnS(cluster),
        finish() {
          if (auditor.uncertainCount === 0 && auditor.split.size === 0) auditor.checkBalances(stores);
          const committed = auditor.committed().length;
          return {
            time_s: lastS,
            committed,
            aborted: auditor.transactions.size - committed,
            rounds: mostOf([...auditor.transactions.values()].map(({ rounds }) => rounds.size)),
            ack_messages: cluster.sentByType.get("ack") ?? 0,
            uncertain_max_s: auditor.longestUncertainS,
            blocked: which === "normal" ? null : Number(auditor.longestUncertainS >= outageS),
            split_transactions: auditor.split.size,
          };
        },
      };
    },
  }) as Lab;
}

export const COMMIT_LABS: Lab[] = [
  commitLab("two-phase-commit", "Atomic transactions over several stores; it blocks when its coordinator dies", 2),
  commitLab("three-phase-commit", "Atomic commit that does not block, but that a partition can split", 3),
];
