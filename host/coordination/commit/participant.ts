import { every, NO_TIMER, type Port, type Process, type Timer } from "../../cluster/port.js";
import {
  type CommitMessage,
  type Decision,
  exchangeS,
  isDecision,
  type Phases,
  type Resource,
  type Standing,
  turnS,
} from "./protocol.js";

interface Prepared<Work> {
  readonly coordinator: number;
  readonly participants: readonly number[];
  readonly work: Work;
}

interface Undecided<Work> extends Prepared<Work> {
  standing: Exclude<Standing, Decision>;
  timer: Timer;
  /** A stand-in coordinator has heard of somebody committable. */
  hasSeenCommittable: boolean;
}

export const [PREPARED, DECIDED] = ["prepared/", "decided/"];

/** It keeps every decision, since a peer that was down for long may still ask. */
export class Participant<Work, Reading> implements Process<CommitMessage<Work, Reading>> {
  private readonly undecided = new Map<string, Undecided<Work>>();

  /** `onStanding` hears of each yes vote and each decision, once it is on the disk. */
  constructor(
    private readonly port: Port<CommitMessage<Work, Reading>>,
    private readonly resource: Resource<Work, Reading>,
    private readonly phases: Phases = 2,
    private readonly onStanding: (id: string, standing: Standing) => void = (): void => {},
  ) {
    for (const key of port.disk.keys(PREPARED)) {
      const id = key.slice(PREPARED.length);
      const prepared = port.disk.read(key) as Prepared<Work>;
      const decision = this.decisionOf(id);
      resource.prepare(id, prepared.work);
      this.keep(id, prepared, "recovered");
      // The decision goes to the disk first, so a crash may have cut off its effects.
      if (decision !== undefined) this.carryOut(id, decision);
    }
  }

  receive(from: number, message: CommitMessage<Work, Reading>): void {
    const { port } = this;
    const { id } = message;
    const own = this.undecided.get(id);
    if (message.type === "prepare")
      this.vote(id, { coordinator: from, participants: message.participants, work: message.work });
    else if (message.type === "decision") this.decide(id, message.decision, () => port.send(from, { type: "ack", id }));
    else if (message.type === "decision-request") {
      // One that has not voted may abort by itself, which frees the asker.
      const reply = (standing: Standing): void => port.send(from, { type: "decision-reply", id, standing });
      if (own !== undefined) reply(own.standing);
      else this.decide(id, "abort", () => reply(this.decisionOf(id) as Decision));
    } else if (own === undefined) return;
    else if (message.type === "decision-reply") {
      if (isDecision(message.standing)) this.decide(id, message.standing);
      own.hasSeenCommittable ||= message.standing === "committable";
    } else if (message.type === "precommit" && own.standing !== "recovered") {
      own.standing = "committable";
      port.note("committable");
      port.send(from, { type: "precommit-ack", id });
    }
  }

  private decisionOf(id: string): Decision | undefined {
    return this.port.disk.read(DECIDED + id);
  }

  private vote(id: string, prepared: Prepared<Work>): void {
    const { port } = this;
    if (this.undecided.has(id) || this.decisionOf(id) !== undefined) return;
    const yes = this.resource.prepare(id, prepared.work);
    if (yes === undefined) {
      this.decide(id, "abort", () => port.send(prepared.coordinator, { type: "vote", id, isYes: false }));
      return;
    }
    this.keep(id, prepared, "uncertain");
    port.disk.write(PREPARED + id, prepared);
    port.disk.sync(() => {
      this.onStanding(id, "uncertain");
      port.send(prepared.coordinator, { type: "vote", id, isYes: true, reading: yes.reading });
    });
  }

  private keep(id: string, prepared: Prepared<Work>, standing: "uncertain" | "recovered"): void {
    const { port } = this;
    const own = { ...prepared, standing, timer: NO_TIMER, hasSeenCommittable: false };
    // The participants take turns to stand in, and no two turns overlap.
    own.timer =
      this.phases === 3 && standing === "uncertain"
        ? port.after((prepared.participants.indexOf(port.id) + 1) * turnS(port), () => this.standIn(id, own))
        : every(port, turnS(port), () =>
            this.tell([own.coordinator, ...own.participants], { type: "decision-request", id }),
          );
    this.undecided.set(id, own);
  }

  private tell(ids: readonly number[], message: CommitMessage<Work, Reading>): void {
    for (const to of ids) if (to !== this.port.id) this.port.send(to, message);
  }

  /** Three-phase commit's termination. Whoever is silent is taken for crashed, which a partition makes false. */
  private standIn(id: string, own: Undecided<Work>): void {
    const { port } = this;
    const conclude = (decision: Decision): void =>
      this.decide(id, decision, () => this.tell(own.participants, { type: "decision", id, decision }));
    this.tell(own.participants, { type: "decision-request", id });
    own.timer = port.after(exchangeS(port), () => {
      if (own.standing !== "committable" && !own.hasSeenCommittable) {
        conclude("abort");
        return;
      }
      this.tell(own.participants, { type: "precommit", id });
      own.timer = port.after(exchangeS(port), () => conclude("commit"));
    });
  }

  private decide(id: string, decision: Decision, done?: () => void): void {
    if (this.decisionOf(id) === undefined) {
      this.port.disk.write(DECIDED + id, decision);
      this.carryOut(id, decision);
    }
    this.port.disk.sync(() => done?.());
  }

  private carryOut(id: string, decision: Decision): void {
    const { port } = this;
    const own = this.undecided.get(id);
    if (own !== undefined) {
      own.timer.cancel();
      this.undecided.delete(id);
      this.resource[decision](id);
      port.disk.write(PREPARED + id, undefined);
    }
    port.disk.sync(() => this.onStanding(id, decision));
  }
}
