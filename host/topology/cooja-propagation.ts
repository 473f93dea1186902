// Cooja's media of distances, UDGM and LogisticLoss, as links for our radios.

import type { LogisticLoss, UnitDisk } from "./layout.js";
import { CLEAR_GAIN_DB, type Propagation } from "./propagation.js";

/** The CC2420's power in dBm, and the level that sets it. Below its weakest, the level runs out with our own range. */
const POWER_LEVELS = [
  [-40, 0],
  [-25, 3],
  [-15, 7],
  [-10, 11],
  [-7, 15],
  [-5, 19],
  [-3, 23],
  [-1, 27],
  [0, 31],
];
const TOP_LEVEL = 31;
// Cooja's own stand-in for no distance at all.
const NEAREST_M = 0.01;

/** Cooja scales a sender's ranges by its power level over the top one. This is the scale of its Sky and Z1 motes. */
function rangeShareAt(powerDbm: number): number {
  const above = POWER_LEVELS.findIndex(([dbm]) => dbm > powerDbm);
  if (above < 0) return 1;
  const [[lowDbm, lowLevel], [highDbm, highLevel]] = POWER_LEVELS.slice(above - 1);
  return (lowLevel + ((highLevel - lowLevel) * (powerDbm - lowDbm)) / (highDbm - lowDbm)) / TOP_LEVEL;
}

const NO_VARIATION = { shadowingDb: () => 0, floorOffsetDb: () => 0 };

/** Frames arrive within the range, and get in the way within the interference range. `powersDbm` go by node. */
export function unitDiskPropagation(disk: UnitDisk, powersDbm: readonly number[]): Propagation {
  const reachM = Math.max(disk.rangeM, disk.interferenceM);
  const shares = powersDbm.map(rangeShareAt);
  return {
    ...NO_VARIATION,
    reachM: () => reachM,
    meanGainDb: (distanceM) => (distanceM < reachM ? CLEAR_GAIN_DB : Number.NEGATIVE_INFINITY),
    // Less power shrinks the disk. Within it, frames stay strong enough to be sensed and to collide.
    senderOffsetDb: (node, distanceM) =>
      distanceM <= reachM * shares[node] ? Math.max(0, -powersDbm[node]) : Number.NEGATIVE_INFINITY,
    delivery(distanceM, node) {
      const rangeM = disk.rangeM * shares[node];
      if (distanceM > rangeM || rangeM === 0) return 0;
      const edgeShare = disk.isLossConstant ? 1 : (distanceM / rangeM) ** 2;
      return disk.sendSuccess * (1 - edgeShare * (1 - disk.receiveSuccess));
    },
  };
}

/** Points of the normal distribution, close enough together to average a logistic curve with a 1 dB scale. */
function normalPoints(sigmaDb: number): { offsetDb: number; weight: number }[] {
  const stepSigmas = Math.min(0.5, 1.5 / sigmaDb);
  const half = Math.ceil(5 / stepSigmas);
  const sigmas = Array.from({ length: 2 * half + 1 }, (_, index) => (index - half) * stepSigmas);
  const total = sigmas.reduce((sum, at) => sum + Math.exp(-(at ** 2) / 2), 0);
  return sigmas.map((at) => ({ offsetDb: at * sigmaDb, weight: Math.exp(-(at ** 2) / 2) / total }));
}

/** Cooja draws new noise for every frame, so a link delivers the mean of the logistic curve over that noise. */
export function logisticPropagation(model: LogisticLoss, powersDbm: readonly number[]): Propagation {
  const { rangeM, sendSuccess, edgeDbm, halfDbm, exponent, sigmaDb } = model;
  const shares = powersDbm.map(rangeShareAt);
  const noise = normalPoints(sigmaDb);
  const rssiDbm = (distanceM: number, share: number): number =>
    share === 0
      ? Number.NEGATIVE_INFINITY
      : Math.min(0, edgeDbm - 10 * exponent * Math.log10((distanceM || NEAREST_M) / (rangeM * share)));
  return {
    ...NO_VARIATION,
    reachM: () => rangeM,
    meanGainDb: (distanceM) => (distanceM < rangeM ? rssiDbm(distanceM, 1) : Number.NEGATIVE_INFINITY),
    // Our radio adds the sender's power, which Cooja's strength already holds.
    senderOffsetDb: (node, distanceM) => rssiDbm(distanceM, shares[node]) - rssiDbm(distanceM, 1) - powersDbm[node],
    delivery(distanceM, node) {
      const marginDb = rssiDbm(distanceM, shares[node]) - halfDbm;
      return (
        sendSuccess *
        noise.reduce((sum, { offsetDb, weight }) => sum + weight / (1 + Math.exp(-marginDb - offsetDb)), 0)
      );
    },
  };
}
