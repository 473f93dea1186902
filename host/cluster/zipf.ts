/** Turns a number in [0, 1) into a rank from 0, where rank k comes in proportion to (k + 1) ** -skew. */
export function zipfSampler(count: number, skew: number): (unit: number) => number {
  let total = 0;
  const sums = Float64Array.from({ length: count }, (_, rank) => {
    total += (rank + 1) ** -skew;
    return total;
  });
  return (unit) => {
    let [low, high] = [0, count - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sums[middle] <= unit * total) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}
