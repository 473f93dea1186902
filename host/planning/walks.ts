import type { Random } from "../kernel/random.js";

// Finding a longest path is hard in general, so a walker that keeps meeting dead ends settles for less.
const BACKTRACKS_PER_HOP = 50;

/** A random walk that visits no node twice. Shorter than `hops` only where it finds no room for more. */
export function randomWalk(
  source: number,
  hops: number,
  nextHopsOf: (node: number) => readonly number[],
  random: Random,
): number[] {
  const path = [source];
  const untried = [[...nextHopsOf(source)]];
  let longest = [source];
  for (let backtracks = 0; path.length > 0 && path.length <= hops && backtracks <= BACKTRACKS_PER_HOP * hops; ) {
    const choices = untried[untried.length - 1];
    if (choices.length === 0) {
      if (path.length > longest.length) longest = [...path];
      path.pop();
      untried.pop();
      backtracks++;
      continue;
    }
    const [next] = choices.splice(random.below(choices.length), 1);
    path.push(next);
    untried.push(nextHopsOf(next).filter((node) => !path.includes(node)));
  }
  return path.length > longest.length ? path : longest;
}
