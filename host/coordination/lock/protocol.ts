// The lock service's types, and what its clients and servers say to each other.

export type LockMode = "shared" | "exclusive";

/** Who may. Null is everybody. */
export interface Acl {
  readonly read: readonly string[] | null;
  readonly write: readonly string[] | null;
  readonly changeAcl: readonly string[] | null;
}
export type Right = keyof Acl;

export interface Stat {
  readonly isDirectory: boolean;
  readonly isEphemeral: boolean;
  /** Higher than that of any earlier node of this name. */
  readonly instance: number;
  readonly contentGeneration: number;
  /** Rises when the lock goes from free to held. */
  readonly lockGeneration: number;
  readonly aclGeneration: number;
  readonly checksum: string;
  readonly length: number;
  readonly acl: Acl;
}

export interface File {
  readonly contents: string;
  readonly stat: Stat;
}

export interface Sequencer {
  readonly path: string;
  readonly instance: number;
  readonly mode: LockMode;
  readonly generation: number;
}

export type HandleEvent =
  "contents-changed" | "child-changed" | "lock-acquired" | "conflicting-request" | "handle-invalid";
export type SessionEvent = "master-failed-over" | "jeopardy" | "safe" | "expired";

/** All that a master needs to make a handle again after a fail-over. */
export interface HandleRef {
  readonly id: string;
  readonly path: string;
  readonly instance: number;
  readonly rights: readonly Right[];
  readonly events: readonly HandleEvent[];
  readonly lockDelayS: number;
}

export interface Creation {
  readonly isDirectory?: boolean;
  readonly isEphemeral?: boolean;
  readonly contents?: string;
  /** Otherwise its directory's. */
  readonly acl?: Acl;
  /** Fail if it exists. */
  readonly isExclusive?: boolean;
  /** The stand-in of a directory on the partition that holds its children. It needs no parent there. */
  readonly isShadow?: boolean;
}

export type OpenCall = { readonly call: "open"; readonly principal: string; readonly create?: Creation } & Omit<
  HandleRef,
  "id" | "instance"
>;

/** A call fails once the `guard` of its handle is no longer valid. */
export type HandleCall = { readonly handle: HandleRef; readonly guard?: Sequencer } & (
  | { readonly call: "get" | "read-dir" | "delete" | "release" }
  /** `hasFailed` is from a proxy, whose client has gone. */
  | { readonly call: "close"; readonly mayHoldLock: boolean; readonly hasFailed?: boolean }
  | { readonly call: "set-contents"; readonly contents: string; readonly ifGeneration?: number }
  | { readonly call: "set-acl"; readonly acl: Acl }
  | { readonly call: "acquire"; readonly mode: LockMode; readonly waits: boolean }
);

export type Call = OpenCall | HandleCall | { readonly call: "check-sequencer"; readonly sequencer: Sequencer };

export type Refusal =
  | "not-found"
  | "exists"
  | "not-empty"
  | "wrong-kind"
  | "denied"
  | "too-large"
  | "bad-argument"
  | "cross-partition"
  | "generation-differs"
  | "busy"
  | "not-held"
  | "stale-sequencer"
  | "handle-invalid"
  | "poisoned"
  | "session-expired";

export interface Result {
  readonly refusal?: Refusal;
  readonly handle?: HandleRef;
  readonly wasCreated?: boolean;
  readonly file?: File;
  readonly children?: readonly (readonly [name: string, Stat])[];
  readonly sequencer?: Sequencer;
}

/** An invalidation with no path is for the whole cache. */
export type Notice =
  { readonly kind: "invalidate"; readonly path?: string } | { readonly kind: "failed-over" } | EventNotice;

export interface EventNotice {
  readonly kind: HandleEvent;
  readonly handle: string;
  readonly child?: string;
}

/** A server heeds a request only of its own epoch. */
export type Request = { readonly epoch: number } & (
  | { readonly type: "hello"; readonly nonce: number; readonly isProxy: boolean }
  /** The first of an epoch acknowledges the fail-over, and names the handles that must be made again. */
  | {
      readonly type: "keep-alive";
      readonly session: string;
      readonly sentAt: number;
      readonly heard: number;
      readonly isAck: boolean;
      readonly handles?: readonly HandleRef[];
    }
  /** The client wants nothing more of the calls below `floor`. */
  | {
      readonly type: "call";
      readonly session: string;
      readonly number: number;
      readonly floor: number;
      readonly call: Call;
    }
);

export type Reply =
  | { readonly type: "redirect"; readonly master?: number }
  | { readonly type: "new-epoch"; readonly epoch: number }
  | { readonly type: "welcome"; readonly epoch: number; readonly nonce: number; readonly session: string }
  /** The lease runs for `leaseS` from `sentAt`. The notices are numbered from `heard` + 1. */
  | {
      readonly type: "lease";
      readonly epoch: number;
      readonly session: string;
      readonly sentAt: number;
      readonly leaseS: number;
      readonly marginS: number;
      readonly heard: number;
      readonly notices: readonly Notice[];
    }
  | { readonly type: "expired"; readonly session: string }
  /** The result may be cached by a client that has heard no more notices than `cacheUpTo`. */
  | {
      readonly type: "result";
      readonly epoch: number;
      readonly session: string;
      readonly number: number;
      readonly result: Result;
      readonly cacheUpTo?: number;
    };

export type ClientMessage = Request | Reply;

export const MOST_FILE_BYTES = 256 * 1024;
export const OPEN_ACL: Acl = { read: null, write: null, changeAcl: null };

export interface Timing {
  /** What a second on a LAN comes to on this network. */
  readonly secondS: number;
  readonly leaseS: number;
  /** Under load, and for a proxy. */
  readonly longestLeaseS: number;
  readonly graceS: number;
  readonly masterLeaseS: number;
  readonly longestLockDelayS: number;
  /** After a fail-over, until ephemeral files that nobody has open are removed. */
  readonly orphanS: number;
  readonly retryS: number;
  readonly longestRetryS: number;
}

const LONGEST_LAN_DELAY_S = 0.1;

/** Chubby's times, stretched alike on a network that is too slow for them. */
export function timingOf({ delayS, syncS }: { readonly delayS: number; readonly syncS: number }): Timing {
  const scale = Math.max(1, (delayS + syncS) / LONGEST_LAN_DELAY_S);
  return {
    secondS: scale,
    leaseS: 12 * scale,
    longestLeaseS: 60 * scale,
    graceS: 45 * scale,
    masterLeaseS: 4 * scale,
    longestLockDelayS: 60 * scale,
    orphanS: 60 * scale,
    retryS: Math.max(0.05, 4 * (delayS + syncS)),
    longestRetryS: 0.8 * scale,
  };
}

export function directoryOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A node that no longer exists, or whose name another has taken, leaves its handles invalid. */
export function readThrough({ instance, rights }: HandleRef, file: File | undefined): Result {
  if (file?.stat.instance !== instance) return { refusal: "handle-invalid" };
  return rights.includes("read") ? { file } : { refusal: "denied" };
}
