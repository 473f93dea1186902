// The one rule for all output: a file goes only if motesim wrote it and this command has no use for it.

import { type BigIntStats, lstatSync, rmSync } from "node:fs";
import { InputError } from "../../kernel/errors.js";
import { useOf } from "./files-in-use.js";

/** Whether motesim wrote the regular file at that path. */
export type Proof = (path: string) => boolean;

const OBSTACLES = {
  input: "is an input of this command, and its output would replace it: choose another place for the output",
  output: "is named for two outputs: give each a file of its own",
  stranger:
    "is not a file that motesim wrote, or has been changed since, and not even --force replaces it: move it away, or choose another place for the output",
};

function obstacleAt(path: string, found: BigIntStats, isOurs: Proof): string | undefined {
  const use = useOf(found);
  if (use !== undefined) return OBSTACLES[use];
  return found.isFile() && isOurs(path) ? undefined : OBSTACLES.stranger;
}

/**
 * Refuses a file that may not be replaced. `found` is what the write would destroy: by default the entry itself,
 * which for a symbolic link is never ours. An empty file, such as mktemp makes, holds nothing to lose.
 */
export function checkReplaceable(
  path: string,
  isOurs: Proof,
  found: BigIntStats | undefined = lstatSync(path, { bigint: true, throwIfNoEntry: false }),
): void {
  const obstacle = found && obstacleAt(path, found, () => found.size === 0n || isOurs(path));
  if (obstacle !== undefined) throw new InputError(`${path} ${obstacle}`);
}

export function isRemovable(path: string, isOurs: Proof): boolean {
  const found = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return found !== undefined && obstacleAt(path, found, isOurs) === undefined;
}

/** Clears away an earlier output. Anything else stays. */
export function removeIfOurs(path: string, isOurs: Proof): void {
  if (isRemovable(path, isOurs)) rmSync(path, { force: true });
}
