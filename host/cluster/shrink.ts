// Delta debugging: which of a failing run's faults it takes to fail.

// So few are tried in every combination.
const MOST_TO_COMBINE = 6;

function* subsetsOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  if (size === 0) yield [];
  else
    for (const [place, item] of items.entries())
      for (const rest of subsetsOf(items.slice(place + 1), size - 1)) yield [item, ...rest];
}

/** Smaller sets, the most promising first. */
function* candidatesFrom<Item>(items: readonly Item[]): Generator<Item[]> {
  const largest = Math.min(items.length - 1, items.length <= MOST_TO_COMBINE ? MOST_TO_COMBINE : 0);
  for (let size = 0; size <= largest; size++) yield* subsetsOf(items, size);
  for (let gap = Math.floor(items.length / 2); gap >= 1; gap = Math.floor(gap / 2))
    for (let first = 0; first < items.length; first += gap) yield items.toSpliced(first, gap);
  if (items.length > 1) yield* subsetsOf(items, 1);
}

/**
 * `attempt` makes a run with only those faults. If it fails alike, it returns those of them that struck before it did.
 * No fault can be left out of the result, and no single one of it is enough.
 */
export async function shrink(
  faults: readonly number[],
  attempt: (faults: readonly number[]) => Promise<readonly number[] | undefined>,
  tried: Set<string> = new Set(),
): Promise<readonly number[]> {
  for (const candidate of candidatesFrom(faults)) {
    if (tried.has(candidate.join())) continue;
    tried.add(candidate.join());
    const struck = await attempt(candidate);
    if (struck !== undefined) return shrink(struck, attempt, tried);
  }
  return faults;
}
