// Closest-fit pattern matching (Lee, Cerpa and Levis, IPSN 2007): each millisecond's noise is drawn from what
// followed the same last 20 samples in a trace. The model is run once, into a long tape that all nodes share.

import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { Random } from "../kernel/random.js";
import { dbToRatio, ratioToDb } from "../topology/link-table.js";
import type { ChanceAtRatios } from "./noise.js";
import { dbmToAw } from "./power.js";

const HISTORY = 20;
const BIN_DB = 5;
const LOWEST_BIN_DBM = -115;
const MIN_TAPE_SAMPLES = 2 ** 21;

/** A level is a byte: half-decibels below 0 dBm. */
const LEVEL_COUNT = 256;

const AVERAGES_PER_DB = 20;

function levelToDbm(level: number): number {
  return -level / 2;
}

export const LEVEL_AW = Float64Array.from({ length: LEVEL_COUNT }, (_, level) => dbmToAw(levelToDbm(level)));

/** By position, a number that is equal just where the 20 samples before are in the same bins. The trace is a ring. */
function historiesOf(levels: Uint8Array): { historyAt: Int32Array; historyCount: number } {
  const { length } = levels;
  const bins = new Uint8Array(HISTORY + length);
  for (let index = 0; index < bins.length; index++) {
    bins[index] = Math.max(
      0,
      Math.floor((levelToDbm(levels[(index - HISTORY + length) % length]) - LOWEST_BIN_DBM) / BIN_DB),
    );
  }
  const isSame = (a: number, b: number): boolean => {
    for (let back = 0; back < HISTORY; back++) if (bins[a + back] !== bins[b + back]) return false;
    return true;
  };
  // An open-addressed table of first positions: a Map of strings would cost a hundred times the memory.
  const bits = Math.ceil(Math.log2(length * 1.5));
  const firstAt = new Int32Array(2 ** bits).fill(-1);
  const historyAt = new Int32Array(length);
  let historyCount = 0;
  for (let position = 0; position < length; position++) {
    let hash = 0;
    for (let back = 0; back < HISTORY; back++) hash = Math.imul(hash + bins[position + back] + 1, 0x9e3779b1);
    let place = hash >>> (32 - bits);
    while (firstAt[place] >= 0 && !isSame(firstAt[place], position)) place = (place + 1) % firstAt.length;
    if (firstAt[place] < 0) firstAt[place] = position;
    historyAt[position] = firstAt[place] === position ? historyCount++ : historyAt[firstAt[place]];
  }
  return { historyAt, historyCount };
}

function generateTape(levels: Uint8Array): Uint8Array {
  const { length } = levels;
  const { historyAt, historyCount } = historiesOf(levels);
  const start = new Int32Array(historyCount + 1);
  for (const history of historyAt) start[history + 1]++;
  for (let history = 0; history < historyCount; history++) start[history + 1] += start[history];
  const undrawn = new Int32Array(historyCount);
  const followers = new Int32Array(length);
  for (let position = 0; position < length; position++)
    followers[start[historyAt[position]] + undrawn[historyAt[position]]++] = position;

  // Drawing without replacement makes the tape's levels as common as the trace's, with no luck of its own.
  const random = new Random(0, "noise tape");
  const tape = new Uint8Array(Math.ceil(MIN_TAPE_SAMPLES / length) * length);
  for (let index = 0, history = historyAt[0]; index < tape.length; index++) {
    if (undrawn[history] === 0) undrawn[history] = start[history + 1] - start[history];
    const drawn = start[history] + random.below(undrawn[history]);
    const last = start[history] + --undrawn[history];
    const position = followers[drawn];
    followers[drawn] = followers[last];
    followers[last] = position;
    tape[index] = levels[position];
    history = historyAt[position + 1 === length ? 0 : position + 1];
  }
  return tape;
}

/** What is learnt from one trace. It does not depend on the seed or the network, so runs share it. */
export class NoiseModel {
  readonly tape: Uint8Array;
  /** The level that only a twentieth of the samples are below. */
  readonly floorDbm: number;
  readonly medianDbm: number;
  private readonly levels: Uint8Array;
  private readonly averages = new Map<ChanceAtRatios, ((signalAw: number) => number)[]>();

  constructor(samplesDbm: readonly number[], name: string) {
    if (samplesDbm.length < LIMITS.minNoiseSamples) {
      throw new InputError(
        `${name} has ${samplesDbm.length} noise samples, too few to learn from: it needs ${LIMITS.minNoiseSamples}, one per line`,
      );
    }
    this.levels = new Uint8Array(samplesDbm.length);
    for (let index = 0; index < samplesDbm.length; index++) this.levels[index] = Math.round(-2 * samplesDbm[index]);
    this.tape = generateTape(this.levels);
    const falling = this.levels.toSorted();
    this.floorDbm = levelToDbm(falling[Math.floor(0.95 * samplesDbm.length)]);
    this.medianDbm = levelToDbm(falling[samplesDbm.length >> 1]);
  }

  /** A frame's chance over the whole trace, by its power. Each value is worked out once for all layouts and runs. */
  averageOf(chance: ChanceAtRatios, payloadBytes: number, lagSamples: number): (signalAw: number) => number {
    const byPayload = this.averages.get(chance) ?? [];
    this.averages.set(chance, byPayload);
    if (byPayload[payloadBytes] !== undefined) return byPayload[payloadBytes];
    const pairs = this.pairsApart(lagSamples);
    const averageByStep = new Map<number, number>();
    byPayload[payloadBytes] = (signalAw): number => {
      const step = Math.round(ratioToDb(signalAw) * AVERAGES_PER_DB) | 0;
      let average = averageByStep.get(step);
      if (average !== undefined) return average;
      const stepAw = dbToRatio(step / AVERAGES_PER_DB);
      average = pairs.reduce(
        (sum, { first, second, share }) =>
          sum + share * chance(stepAw / LEVEL_AW[first], stepAw / LEVEL_AW[second], payloadBytes),
        0,
      );
      averageByStep.set(step, average);
      return average;
    };
    return byPayload[payloadBytes];
  }

  /** Each pair of levels that the trace has so far apart, and its share of all such pairs. */
  private pairsApart(lagSamples: number): { first: number; second: number; share: number }[] {
    const { levels } = this;
    const counts = new Int32Array(LEVEL_COUNT ** 2);
    for (let index = 0; index < levels.length; index++)
      counts[levels[index] * LEVEL_COUNT + levels[(index + lagSamples) % levels.length]]++;
    return [...counts.keys()]
      .filter((pair) => counts[pair] > 0)
      .map((pair) => ({
        first: Math.floor(pair / LEVEL_COUNT),
        second: pair % LEVEL_COUNT,
        share: counts[pair] / levels.length,
      }));
  }
}
