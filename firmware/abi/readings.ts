// When a mote takes its readings. The host needs the same times, to count the readings of a mote that is down,
// so this keeps to arithmetic that means the same in AssemblyScript and TypeScript.

export enum Gap {
  /** Gaps are in 65,536ths of the interval. */
  WholeInterval = 65536,
}

/** 16 random bits for each triple: rounds of add, rotate and xor. */
function fractionOf(seed: i32, reading: i32, draw: i32): i32 {
  let left = seed ^ draw;
  let right = reading;
  for (let round = 0; round < 12; round++) {
    left = (((left >>> 8) | (left << 24)) + right) ^ (seed + round);
    right = ((right << 3) | (right >>> 29)) ^ left;
  }
  return left >>> 16;
}

/** From the reading before, or from the start. Periodic readings begin at a random phase. */
export function gapBefore(seed: i32, reading: i32, isPoisson: boolean): i32 {
  if (!isPoisson) return reading === 0 ? fractionOf(seed, 0, 0) : Gap.WholeInterval;
  // Von Neumann's exponential, which needs no logarithm: take a fraction if the falling run from it has odd length.
  let draws = 0;
  let wholes = -1;
  let fraction = 0;
  for (let length = 0; (length & 1) === 0; wholes++) {
    fraction = fractionOf(seed, reading, draws++);
    length = 0;
    for (let last = fraction + 1, next = fraction; next < last; next = fractionOf(seed, reading, draws++)) {
      last = next;
      length++;
    }
  }
  return wholes * Gap.WholeInterval + fraction;
}
