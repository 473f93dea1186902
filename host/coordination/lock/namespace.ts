// Files, directories and their locks. Nodes are never changed in place, so a snapshot can share them.

import { h64ToString } from "../../kernel/hash.js";
import {
  type Acl,
  type Call,
  type Creation,
  directoryOf,
  type File,
  type HandleCall,
  type HandleRef,
  type LockMode,
  MOST_FILE_BYTES,
  nameOf,
  OPEN_ACL,
  type OpenCall,
  type Result,
  type Right,
  readThrough,
  type Sequencer,
  type Stat,
} from "./protocol.js";

export interface Holder {
  readonly session: string;
  readonly handle: string;
  readonly lockDelayS: number;
}

export interface Node extends File {
  readonly holders: readonly Holder[];
  readonly mode: LockMode;
  /** Nobody may take the lock, since a holder failed at that entry of the log. */
  readonly delay?: { readonly seconds: number; readonly index: number };
}

/** What a call comes to, and the node that it leaves at its path: null for none, undefined for no change. */
export interface Plan {
  readonly result: Result;
  readonly node?: Node | null;
}

const RIGHT_FOR: Partial<Record<Call["call"], Right>> = {
  "read-dir": "read",
  "set-contents": "write",
  delete: "write",
  acquire: "write",
  "set-acl": "changeAcl",
};
const encoder = new TextEncoder();
const refuse = (refusal: Result["refusal"]): Plan => ({ result: { refusal } });

function describe(contents: string): Pick<Stat, "checksum" | "length"> {
  return { checksum: h64ToString(contents), length: encoder.encode(contents).length };
}

export function newNode(
  { isDirectory = false, isEphemeral = false, contents = "" }: Creation,
  acl: Acl,
  instance: number,
): Node {
  const stat = {
    isDirectory,
    isEphemeral,
    instance,
    contentGeneration: 0,
    lockGeneration: 0,
    aclGeneration: 0,
    acl,
    ...describe(contents),
  };
  return { contents, stat, holders: [], mode: "exclusive" };
}

export function pathOf(call: Call): string {
  return call.call === "open" ? call.path : call.call === "check-sequencer" ? call.sequencer.path : call.handle.path;
}

/** Without those holders. If they failed, the lock waits out the longest of their delays. */
export function without(node: Node, isGone: (holder: Holder) => boolean, failedAtIndex?: number): Node {
  const seconds = Math.max(node.delay?.seconds ?? 0, ...node.holders.filter(isGone).map((holder) => holder.lockDelayS));
  const delay = failedAtIndex !== undefined && seconds > 0 ? { seconds, index: failedAtIndex } : node.delay;
  return { ...node, holders: node.holders.filter((holder) => !isGone(holder)), delay };
}

export class Namespace {
  readonly nodes: Map<string, Node>;
  private readonly childrenOf = new Map<string, Set<string>>();

  constructor(
    readonly root: string,
    nodes: Iterable<readonly [string, Node]> = [[root, newNode({ isDirectory: true }, OPEN_ACL, 0)]],
  ) {
    this.nodes = new Map();
    for (const [path, node] of nodes) this.put(path, node);
  }

  put(path: string, node: Node | null): void {
    const siblings = this.childrenOf.get(directoryOf(path)) ?? new Set();
    if (node === null) {
      this.nodes.delete(path);
      siblings.delete(path);
    } else {
      this.nodes.set(path, node);
      siblings.add(path);
    }
    if (siblings.size === 0) this.childrenOf.delete(directoryOf(path));
    else this.childrenOf.set(directoryOf(path), siblings);
  }

  hasChildren(path: string): boolean {
    return this.childrenOf.has(path);
  }

  isValid({ path, instance, mode, generation }: Sequencer): boolean {
    const node = this.nodes.get(path);
    return (
      node?.stat.instance === instance &&
      node.holders.length > 0 &&
      node.mode === mode &&
      node.stat.lockGeneration === generation
    );
  }

  /** Changes nothing. `handleId` is for an Open, and `index` is the call's place in the log. */
  plan(call: Call, session: string, handleId: string, index: number): Plan {
    if (call.call === "check-sequencer")
      return this.isValid(call.sequencer) ? { result: {} } : refuse("stale-sequencer");
    if (call.call === "open") return this.planOpen(call, handleId, index);
    const { handle, guard } = call;
    const node = this.nodes.get(handle.path);
    if (node?.stat.instance !== handle.instance)
      return call.call === "close" ? { result: {} } : refuse("handle-invalid");
    if (guard !== undefined && !this.isValid(guard)) return refuse("stale-sequencer");
    const right = RIGHT_FOR[call.call];
    return right === undefined || handle.rights.includes(right)
      ? this.planOn(node, call, session, index)
      : refuse("denied");
  }

  private planOpen({ path, principal, create, rights, events, lockDelayS }: OpenCall, id: string, index: number): Plan {
    const mayUse = ({ acl }: Stat, right: Right): boolean => acl[right]?.includes(principal) ?? true;
    const opened = ({ instance }: Stat): HandleRef => ({ id, path, instance, rights, events, lockDelayS });
    const found = this.nodes.get(path);
    if (found !== undefined) {
      if (create?.isExclusive) return refuse("exists");
      if (create !== undefined && (create.isDirectory ?? false) !== found.stat.isDirectory) return refuse("wrong-kind");
      const file = { contents: "", stat: found.stat };
      return rights.every((right) => mayUse(found.stat, right))
        ? { result: { handle: opened(found.stat), file } }
        : refuse("denied");
    }
    const parent = create?.isShadow ? undefined : this.nodes.get(directoryOf(path))?.stat;
    if (create === undefined || !(parent?.isDirectory || create.isShadow)) return refuse("not-found");
    if (parent !== undefined && !mayUse(parent, "write")) return refuse("denied");
    const node = newNode(create, create.acl ?? parent?.acl ?? OPEN_ACL, index);
    if (node.stat.length > MOST_FILE_BYTES) return refuse("too-large");
    return { result: { handle: opened(node.stat), wasCreated: true, file: { contents: "", stat: node.stat } }, node };
  }

  private planOn(node: Node, call: HandleCall, session: string, index: number): Plan {
    const { stat, contents } = node;
    const { handle } = call;
    const isOwn = (holder: Holder): boolean => holder.handle === handle.id;
    switch (call.call) {
      case "get":
        return { result: readThrough(handle, { contents, stat }) };
      case "read-dir": {
        const paths = [...(this.childrenOf.get(handle.path) ?? [])].sort();
        return stat.isDirectory
          ? { result: { children: paths.map((path) => [nameOf(path), (this.nodes.get(path) as Node).stat]) } }
          : refuse("wrong-kind");
      }
      case "set-contents": {
        const changed = { ...stat, ...describe(call.contents), contentGeneration: stat.contentGeneration + 1 };
        if (stat.isDirectory) return refuse("wrong-kind");
        if (changed.length > MOST_FILE_BYTES) return refuse("too-large");
        if ((call.ifGeneration ?? stat.contentGeneration) !== stat.contentGeneration)
          return refuse("generation-differs");
        return {
          result: { file: { contents: "", stat: changed } },
          node: { ...node, contents: call.contents, stat: changed },
        };
      }
      case "set-acl":
        return {
          result: {},
          node: { ...node, stat: { ...stat, acl: call.acl, aclGeneration: stat.aclGeneration + 1 } },
        };
      case "delete":
        if (handle.path === this.root) return refuse("denied");
        return this.hasChildren(handle.path) ? refuse("not-empty") : { result: {}, node: null };
      case "acquire":
        return this.planAcquire(node, handle, call.mode, session);
      case "release":
        return node.holders.some(isOwn) ? { result: {}, node: without(node, isOwn) } : refuse("not-held");
      case "close":
        return {
          result: {},
          node: node.holders.some(isOwn) ? without(node, isOwn, call.hasFailed ? index : undefined) : undefined,
        };
    }
  }

  private planAcquire(
    node: Node,
    { id, path, instance, lockDelayS }: HandleRef,
    mode: LockMode,
    session: string,
  ): Plan {
    const isFree = node.holders.length === 0;
    if (node.holders.some((holder) => holder.handle === id)) return refuse("bad-argument");
    if (node.delay !== undefined || !(isFree || (mode === "shared" && node.mode === "shared"))) return refuse("busy");
    const generation = node.stat.lockGeneration + Number(isFree);
    return {
      result: { sequencer: { path, instance, mode, generation } },
      node: {
        ...node,
        mode,
        holders: [...node.holders, { session, handle: id, lockDelayS }],
        stat: isFree ? { ...node.stat, lockGeneration: generation } : node.stat,
      },
    };
  }
}
