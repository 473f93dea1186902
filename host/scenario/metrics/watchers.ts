import type { Kernel } from "../../kernel/kernel.js";
import type { Trace } from "../../kernel/trace.js";
import type { Network } from "../network.js";
import { TraceHash } from "./trace-hash.js";

type Watcher = new (trace: Trace, kernel: Kernel, network: Network) => { value(): number | string | null };

/** By name, the columns that come from listening alone. */
const WATCHERS = {
  trace_hash: TraceHash,
} satisfies Record<string, Watcher>;

export type WatchedColumns = {
  [Name in keyof typeof WATCHERS]: ReturnType<InstanceType<(typeof WATCHERS)[Name]>["value"]>;
};

/** What it returns gives the columns as they stand. */
export function startWatchers(...world: ConstructorParameters<Watcher>): () => WatchedColumns {
  const started = Object.entries<Watcher>(WATCHERS).map(([name, Kind]) => [name, new Kind(...world)] as const);
  return () => Object.fromEntries(started.map(([name, watcher]) => [name, watcher.value()])) as WatchedColumns;
}
