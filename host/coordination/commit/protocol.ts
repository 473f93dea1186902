// What the coordinator and the participants of an atomic commit say to each other.

import type { Port } from "../../cluster/port.js";

export type Decision = "commit" | "abort";

/** `committable` is three-phase commit's extra state. `recovered`: it voted yes, crashed, and knows no more. */
export type Standing = Decision | "uncertain" | "committable" | "recovered";

export type CommitMessage<Work = unknown, Reading = unknown> = { readonly id: string } & (
  | { readonly type: "prepare"; readonly participants: readonly number[]; readonly work: Work }
  | { readonly type: "vote"; readonly isYes: boolean; readonly reading?: Reading }
  | { readonly type: "precommit" | "precommit-ack" | "ack" | "decision-request" }
  | { readonly type: "decision"; readonly decision: Decision }
  | { readonly type: "decision-reply"; readonly standing: Standing }
);

export type Phases = 2 | 3;

/** What a participant guards. It is rebuilt from its disk at each start. */
export interface Resource<Work, Reading> {
  /** Takes what the work needs, or returns undefined to vote no. After a crash it is called again, and must agree. */
  prepare(id: string, work: Work): { reading: Reading } | undefined;
  /** Its writes are synced with the decision. A crash can make it run twice. */
  commit(id: string): void;
  abort(id: string): void;
}

/** A question, its answer, and the sync before that, with room to spare. */
export function exchangeS({ delayS, syncS }: Pick<Port, "delayS" | "syncS">): number {
  return 2.5 * delayS + 2 * syncS;
}

/** Longer than any coordinator, the first or a stand-in, takes to decide and say so. */
export function turnS(port: Pick<Port, "delayS" | "syncS">): number {
  return 4 * exchangeS(port);
}

export function isDecision(standing: string | undefined): standing is Decision {
  return standing === "commit" || standing === "abort";
}
