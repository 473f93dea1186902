// Multi-Paxos with a master lease.

/** Unique to its proposer, and the epoch of the master that it makes. */
export type Ballot = number;

/** `command` is null for a gap that a new master filled. */
export interface Entry<Command> {
  readonly ballot: Ballot;
  readonly command: Command | null;
}

/** The state after the entries up to `index`. Entries count from 1. */
export interface Snapshot<State> {
  readonly index: number;
  readonly state: State;
}

export type PaxosMessage<Command, State> =
  | { readonly type: "prepare"; readonly ballot: Ballot; readonly from: number }
  | {
      readonly type: "promise";
      readonly ballot: Ballot;
      readonly from: number;
      readonly entries: readonly (readonly [index: number, Entry<Command>])[];
      /** In place of entries that the acceptor has dropped. */
      readonly snapshot?: Snapshot<State>;
    }
  /** With no commands it is a heartbeat. Either way it asks for a lease. */
  | {
      readonly type: "accept";
      readonly ballot: Ballot;
      readonly first: number;
      readonly commands: readonly (Command | null)[];
      readonly chosen: number;
      readonly sentAt: number;
      readonly snapshot?: Snapshot<State>;
    }
  /** Every entry up to `through` is safely this ballot's, or chosen. */
  | { readonly type: "accepted"; readonly ballot: Ballot; readonly through: number; readonly sentAt: number }
  | { readonly type: "refuse"; readonly promised: Ballot };

export type PaxosMessageOf<Type, Command, State> = Extract<PaxosMessage<Command, State>, { type: Type }>;

/** Deterministic: every replica that applies the same commands has the same state. */
export interface StateMachine<Command, State> {
  apply(command: Command, index: number): void;
  /** Later commands must not change what this returns. */
  save(): State;
  load(state: State): void;
  /** About what a snapshot costs, in commands. */
  readonly size: number;
}

export interface PaxosOptions {
  readonly replicas: readonly number[];
  readonly leaseS: number;
  /** The least number of entries between snapshots. */
  readonly snapshotEvery: number;
}

export function majorityOf({ replicas }: PaxosOptions): number {
  return Math.floor(replicas.length / 2) + 1;
}

/** The highest value that a majority has reached. */
export function reachedByMajority(values: number[], options: PaxosOptions): number {
  return values.sort((a, b) => b - a)[majorityOf(options) - 1];
}
