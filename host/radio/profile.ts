import type { ChanceAtRatios } from "./noise.js";
import type { RadioOwners, Radios, RadioWorld } from "./radios.js";

/** A profile's back-off, for the firmware's CSMA: each wait is a minimum plus a random number of steps. */
export interface Backoff {
  readonly stepNs: number;
  readonly firstMinNs: number;
  readonly firstSteps: number;
  readonly laterMinNs: number;
  /** Doubles after each busy sample, up to `laterMaxSteps`. */
  readonly laterSteps: number;
  readonly laterMaxSteps: number;
  /** Busy samples that end a try; 0 for no limit. */
  readonly busyLimit: number;
}

export interface RadioProfile {
  readonly backoff: Backoff;
  readonly defaultCcaDbm: number;
  /** How far the weakest frame of a usable link lifts the power on the air above the noise. */
  readonly weakestRiseDb: number;
  /** The pause that a sender makes after a frame that went through. */
  frameGapNs(payloadBytes: number): number;
  /** Of a unicast. */
  airtimeNs(payloadBytes: number): number;
  broadcastAirtimeNs(payloadBytes: number): number;
  /** From the call to send until the radio is done, at the longest, with an ack requested. */
  exchangeNs(payloadBytes: number): number;
  /** The time that a unicast and its ack are on the air. */
  occupiedNs(payloadBytes: number): number;
  /** From one unicast to the next at a receiver, with no back-off: from one sender, and from two in turn. */
  spacingNs(payloadBytes: number): { solo: number; pair: number };
  /** The chance that a frame alone on the air arrives, given its signal-to-noise power ratio at each end. */
  readonly frameChance: ChanceAtRatios;
  readonly ackChance: ChanceAtRatios;
  createRadios(world: RadioWorld, owners: RadioOwners): Radios;
}
