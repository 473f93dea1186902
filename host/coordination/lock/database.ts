// What the replicas of a cell agree on.

import type { StateMachine } from "../paxos/protocol.js";
import { Namespace, type Node, pathOf, without } from "./namespace.js";
import type { Call, Result } from "./protocol.js";

/** One of another epoch does nothing: a master that lost its place may have left it in some log. */
export type Command = { readonly epoch: number; readonly ticket?: number } & (
  | { readonly kind: "epoch" }
  | {
      readonly kind: "begin-session";
      readonly client: number;
      readonly nonce: number;
      readonly isProxy: boolean;
      readonly leaseS: number;
    }
  | { readonly kind: "end-session"; readonly session: string }
  | {
      readonly kind: "call";
      readonly session: string;
      readonly number: number;
      readonly floor: number;
      readonly call: Call;
    }
  | { readonly kind: "lift-delay"; readonly path: string; readonly index: number }
  | { readonly kind: "remove-ephemeral"; readonly path: string; readonly instance: number }
);

export interface SessionRecord {
  readonly client: number;
  readonly nonce: number;
  readonly isProxy: boolean;
  readonly floor: number;
  /** Of the calls from `floor` on that changed something, so that a repeat changes nothing more. */
  readonly results: readonly (readonly [number: number, Result])[];
}

export interface DatabaseState {
  readonly epoch: number;
  readonly longestLeaseS: number;
  /** Added to an entry's index to give instance numbers, which must go on rising after a restore. */
  readonly indexBase: number;
  readonly nodes: readonly (readonly [string, Node])[];
  readonly sessions: readonly (readonly [string, SessionRecord])[];
}

export interface Applied {
  readonly command: Command;
  readonly result?: Result;
  /** Of a session that began. */
  readonly session?: string;
  readonly changes: readonly (readonly [path: string, before: Node | undefined, after: Node | null])[];
}

// More entries than a cell will have seen since any backup.
const INDEXES_PER_RESTORE = 2 ** 32;

/** A backup's files, without its sessions and their locks. */
export function restoredFrom(backup: DatabaseState): DatabaseState {
  const nodes = backup.nodes.map(([path, node]) => [path, { ...node, holders: [], delay: undefined }] as const);
  return { epoch: 0, longestLeaseS: 0, indexBase: backup.indexBase + INDEXES_PER_RESTORE, nodes, sessions: [] };
}

export function handleIdOf(session: string, number: number): string {
  return `${session}/${number}`;
}

export class Database implements StateMachine<Command, DatabaseState> {
  epoch = 0;
  /** No master has ever given a longer one. */
  longestLeaseS = 0;
  namespace: Namespace;
  sessions = new Map<string, SessionRecord>();
  onApplied?: (applied: Applied, index: number) => void;
  private indexBase = 0;
  /** By session, the paths at which it may hold a lock. */
  private lockedBy = new Map<string, Set<string>>();
  private changes: Applied["changes"][number][] = [];

  constructor(root: string) {
    this.namespace = new Namespace(root);
  }

  get size(): number {
    return this.namespace.nodes.size + this.sessions.size;
  }

  save(): DatabaseState {
    const { epoch, longestLeaseS, indexBase } = this;
    return { epoch, longestLeaseS, indexBase, nodes: [...this.namespace.nodes], sessions: [...this.sessions] };
  }

  load({ epoch, longestLeaseS, indexBase, nodes, sessions }: DatabaseState): void {
    Object.assign(this, { epoch, longestLeaseS, indexBase, sessions: new Map(sessions), lockedBy: new Map() });
    this.namespace = new Namespace(this.namespace.root, nodes);
    for (const [path, node] of nodes) this.noteHolders(path, node);
  }

  resultOf(session: string, number: number): Result | undefined {
    return this.sessions.get(session)?.results.find(([known]) => known === number)?.[1];
  }

  apply(command: Command, index: number): void {
    if (command.kind === "epoch") this.epoch = Math.max(this.epoch, command.epoch);
    this.changes = [];
    const outcome = command.epoch === this.epoch ? this.carryOut(command, this.indexBase + index) : {};
    this.onApplied?.({ command, changes: this.changes, ...outcome }, index);
  }

  private carryOut(command: Command, index: number): Pick<Applied, "result" | "session"> {
    const { nodes } = this.namespace;
    if (command.kind === "call") return { result: this.call(command, index) };
    if (command.kind === "begin-session") {
      const { client, nonce, isProxy, leaseS } = command;
      const session = index.toString(36);
      this.longestLeaseS = Math.max(this.longestLeaseS, leaseS);
      this.sessions.set(session, { client, nonce, isProxy, floor: 0, results: [] });
      return { session };
    }
    if (command.kind === "end-session") {
      const isGone = ({ session }: { session: string }): boolean => session === command.session;
      for (const path of [...(this.lockedBy.get(command.session) ?? [])].sort()) {
        const node = nodes.get(path);
        if (node?.holders.some(isGone)) this.put(path, without(node, isGone, index));
      }
      this.sessions.delete(command.session);
      this.lockedBy.delete(command.session);
    } else if (command.kind !== "epoch") {
      const node = nodes.get(command.path);
      if (command.kind === "lift-delay" && node?.delay?.index === command.index)
        this.put(command.path, { ...node, delay: undefined });
      if (
        command.kind === "remove-ephemeral" &&
        node?.stat.instance === command.instance &&
        !this.namespace.hasChildren(command.path)
      )
        this.put(command.path, null);
    }
    return {};
  }

  private call({ session, number, floor, call }: Command & { kind: "call" }, index: number): Result {
    const record = this.sessions.get(session);
    if (record === undefined || number < record.floor) return { refusal: "session-expired" };
    const known = this.resultOf(session, number);
    if (known !== undefined) return known;
    const { result, node } = this.namespace.plan(call, session, handleIdOf(session, number), index);
    if (node !== undefined) this.put(pathOf(call), node);
    // An Acquire that waits is tried again.
    if (result.refusal === "busy" && call.call === "acquire" && call.waits) return result;
    const results = [...record.results.filter(([known]) => known >= floor), [number, result] as const];
    this.sessions.set(session, { ...record, floor: Math.max(record.floor, floor), results });
    return result;
  }

  private put(path: string, node: Node | null): void {
    this.changes.push([path, this.namespace.nodes.get(path), node]);
    this.namespace.put(path, node);
    if (node !== null) this.noteHolders(path, node);
  }

  private noteHolders(path: string, { holders }: Node): void {
    for (const { session } of holders)
      this.lockedBy.set(session, (this.lockedBy.get(session) ?? new Set<string>()).add(path));
  }
}
