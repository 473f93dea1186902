import { NO_TIMER, type Port, type Process, type Timer, withBackoff } from "../../cluster/port.js";
import { type CommitMessage, type Decision, exchangeS, isDecision, type Phases, turnS } from "./protocol.js";

/** A transaction with no record is presumed aborted. */
export interface LogRecord {
  readonly participants: readonly number[];
  readonly state: Decision | "precommit";
}

interface Transaction<Reading> {
  readonly participants: readonly number[];
  step: "voting" | "precommit" | "syncing" | "recovered" | Decision;
  /** Those whose answer to the present step is missing. */
  missing: Set<number>;
  timer: Timer;
  readonly readings: Map<number, Reading>;
  readonly onDecided?: (decision: Decision, readings: ReadonlyMap<number, Reading>) => void;
}

export const LOG = "coordinator/";

export class Coordinator<Work, Reading> implements Process<CommitMessage<Work, Reading>> {
  private readonly open = new Map<string, Transaction<Reading>>();
  private readonly life: number;
  private count = 0;

  constructor(
    private readonly port: Port<CommitMessage<Work, Reading>>,
    private readonly phases: Phases = 2,
  ) {
    // An id must never come twice, and a random one needs no sync.
    this.life = Math.floor(port.random() * 2 ** 32);
    for (const key of port.disk.keys(LOG)) {
      const id = key.slice(LOG.length);
      const { participants, state } = port.disk.read(key) as LogRecord;
      const transaction = this.create(id, participants);
      if (isDecision(state)) this.announce(id, transaction, state);
      // The participants may have gone either way without it.
      else this.enter(transaction, "recovered", this.repeat(transaction, { type: "decision-request", id }));
    }
  }

  /** Returns the transaction's id. */
  run(workByParticipant: ReadonlyMap<number, Work>, onDecided: Transaction<Reading>["onDecided"]): string {
    const { port } = this;
    const id = `${port.id}.${this.life.toString(36)}.${++this.count}`;
    const participants = [...workByParticipant.keys()];
    const transaction = this.create(id, participants, onDecided);
    this.enter(
      transaction,
      "voting",
      port.after(exchangeS(port), () => this.decide(id, transaction, "abort")),
    );
    for (const [to, work] of workByParticipant) port.send(to, { type: "prepare", id, participants, work });
    return id;
  }

  receive(from: number, message: CommitMessage<Work, Reading>): void {
    const { id } = message;
    const transaction = this.open.get(id);
    const step = transaction?.step ?? "abort";
    if (message.type === "decision-request" && (isDecision(step) || step === "recovered"))
      this.port.send(from, { type: "decision-reply", id, standing: step });
    if (transaction === undefined) return;
    const { missing } = transaction;
    if (message.type === "vote" && step === "voting") {
      if (!message.isYes) this.decide(id, transaction, "abort");
      else {
        missing.delete(from);
        transaction.readings.set(from, message.reading as Reading);
        if (this.hasEveryVote(missing)) this.proceed(id, transaction);
      }
    } else if (message.type === "precommit-ack" && step === "precommit") {
      if (missing.delete(from) && missing.size === 0) this.decide(id, transaction, "commit");
    } else if (message.type === "decision-reply" && step === "recovered") {
      // If all have crashed and none had decided, nobody else ever will.
      if (isDecision(message.standing)) this.decide(id, transaction, message.standing);
      else if (message.standing === "recovered" && missing.delete(from) && missing.size === 0)
        this.decide(id, transaction, "abort");
    } else if (message.type === "ack" && isDecision(step) && missing.delete(from) && missing.size === 0) {
      transaction.timer.cancel();
      this.open.delete(id);
      this.port.disk.write(LOG + id, undefined);
    }
  }

  private hasEveryVote(missing: ReadonlySet<number>): boolean {
    return missing.size === 0;
  }

  private create(
    id: string,
    participants: readonly number[],
    onDecided?: Transaction<Reading>["onDecided"],
  ): Transaction<Reading> {
    const transaction: Transaction<Reading> = {
      participants,
      step: "syncing",
      missing: new Set(participants),
      timer: NO_TIMER,
      readings: new Map(),
      onDecided,
    };
    this.open.set(id, transaction);
    return transaction;
  }

  private enter(transaction: Transaction<Reading>, step: Transaction<Reading>["step"], timer: Timer): void {
    transaction.timer.cancel();
    Object.assign(transaction, { step, timer, missing: new Set(transaction.participants) });
  }

  private repeat(transaction: Transaction<Reading>, message: CommitMessage<Work, Reading>): Timer {
    return withBackoff(this.port, 2 * turnS(this.port), 4 * turnS(this.port), (earlier) => {
      for (const to of earlier === 0 ? transaction.participants : transaction.missing)
        this.port.send(to, message, earlier > 0);
    });
  }

  private log(id: string, transaction: Transaction<Reading>, state: LogRecord["state"], done: () => void): void {
    this.enter(transaction, "syncing", NO_TIMER);
    this.port.disk.write(LOG + id, { participants: transaction.participants, state });
    this.port.disk.sync(done);
  }

  private proceed(id: string, transaction: Transaction<Reading>): void {
    const { port } = this;
    if (this.phases === 2) {
      this.decide(id, transaction, "commit");
      return;
    }
    this.log(id, transaction, "precommit", () => {
      // Whoever does not answer in time has crashed, and learns the decision later.
      this.enter(
        transaction,
        "precommit",
        port.after(exchangeS(port), () => this.decide(id, transaction, "commit")),
      );
      for (const to of transaction.participants) port.send(to, { type: "precommit", id });
    });
  }

  private decide(id: string, transaction: Transaction<Reading>, decision: Decision): void {
    this.log(id, transaction, decision, () => {
      this.announce(id, transaction, decision);
      transaction.onDecided?.(decision, transaction.readings);
    });
  }

  private announce(id: string, transaction: Transaction<Reading>, decision: Decision): void {
    this.enter(transaction, decision, this.repeat(transaction, { type: "decision", id, decision }));
  }
}
