// The files that the running command has read or is writing, so that it never writes over one.

import { AsyncLocalStorage } from "node:async_hooks";
import type { BigIntStats } from "node:fs";

export type Use = "input" | "output";

// A script may call the library many times, even at once, and one call's input is a later one's to replace.
const usesByFile = new AsyncLocalStorage<Map<string, Use>>();

/** The same under every spelling of a path, and through every link. */
const identityOf = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** Wraps one command, or one call of the library that may write. */
export function asOneCommand<Result>(work: () => Result): Result {
  return usesByFile.run(new Map(), work);
}

export function noteUse(file: BigIntStats, use: Use): void {
  usesByFile.getStore()?.set(identityOf(file), use);
}

export function useOf(file: BigIntStats): Use | undefined {
  const uses = usesByFile.getStore();
  if (uses === undefined) throw new Error("a file is written outside asOneCommand, so the inputs are unknown");
  return uses.get(identityOf(file));
}
