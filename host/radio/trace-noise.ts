import { RandomField } from "../kernel/random.js";
import type { ChanceAtRatios, Noise } from "./noise.js";
import { LEVEL_AW, type NoiseModel } from "./noise-model.js";

const SAMPLE_NS = 1e6;
const STRETCH_SAMPLES = 2 ** 16;

/**
 * Each node plays the model's tape from a random place, and jumps to another about once a minute.
 * A level is a function of node and time alone: idle time costs nothing, and asking changes nothing.
 */
export class TraceNoise implements Noise {
  private readonly tape: Uint8Array;
  private readonly places: RandomField;
  /** Per node: the stretch that it was last asked about, and where on the tape that begins. */
  private readonly playing: Int32Array;

  constructor(
    private readonly model: NoiseModel,
    nodeCount: number,
    seed: number,
  ) {
    this.tape = model.tape;
    this.places = new RandomField(seed, "noise");
    this.playing = new Int32Array(2 * nodeCount).fill(-1);
  }

  levelAw(node: number, timeNs: number): number {
    const { tape, playing } = this;
    const sample = Math.floor(timeNs / SAMPLE_NS);
    const stretch = Math.floor(sample / STRETCH_SAMPLES) | 0;
    if (playing[2 * node] !== stretch) {
      playing[2 * node] = stretch;
      playing[2 * node + 1] = (this.places.int32(node, stretch) >>> 0) % tape.length;
    }
    const place = playing[2 * node + 1] + (sample & (STRETCH_SAMPLES - 1));
    return LEVEL_AW[tape[place < tape.length ? place : place - tape.length]];
  }

  nextChangeNs(timeNs: number): number {
    return (Math.floor(timeNs / SAMPLE_NS) + 1) * SAMPLE_NS;
  }

  averageOf(
    chance: ChanceAtRatios,
    payloadBytes: number,
    airtimeNs: number,
  ): (node: number, signalAw: number) => number {
    const average = this.model.averageOf(chance, payloadBytes, Math.round(airtimeNs / SAMPLE_NS));
    return (_node, signalAw) => average(signalAw);
  }
}
