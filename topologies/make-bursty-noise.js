// Makes bursty-noise.txt:  node topologies/make-bursty-noise.js > topologies/bursty-noise.txt
// A quiet floor, and two interferers that each switch between calm and busy spells, as Wi-Fi traffic does.

import { Random } from "../dist/host/kernel/random.js";

const SAMPLES = 30_000;
const FLOOR_DBM = -100;
const INTERFERERS = [
  { dbm: -84, calmMs: 400, busyMs: 150, burstMs: 3, gapMs: 4 },
  { dbm: -62, calmMs: 1200, busyMs: 80, burstMs: 2, gapMs: 5 },
];

const random = new Random(1, "bursty noise");
const endsNow = (meanMs) => random.unit() < 1 / meanMs;
const states = INTERFERERS.map(() => ({ isBusy: false, isSending: false }));
for (let sample = 0; sample < SAMPLES; sample++) {
  let milliwatts = 10 ** ((FLOOR_DBM + 0.7 * random.normal()) / 10);
  for (const [index, { dbm, calmMs, busyMs, burstMs, gapMs }] of INTERFERERS.entries()) {
    const state = states[index];
    if (endsNow(state.isBusy ? busyMs : calmMs)) state.isBusy = !state.isBusy;
    if (endsNow(state.isSending ? burstMs : gapMs)) state.isSending = !state.isSending;
    if (state.isBusy && state.isSending) milliwatts += 10 ** ((dbm + 2 * random.normal()) / 10);
  }
  console.log(Math.round(10 * Math.log10(milliwatts)));
}
