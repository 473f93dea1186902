/** What a mote draws in each state. docs/energy.md says where the figures come from. */
export interface Hardware {
  readonly volts: number;
  /** [dBm, mA], by rising power. */
  readonly sendMa: readonly (readonly [number, number])[];
  readonly listenMa: number;
  /** The oscillator runs and the receiver does not, for `wakeUpS` before each wake-up. */
  readonly idleMa: number;
  readonly wakeUpS: number;
  readonly sleepMa: number;
  /** The processor waits with its clocks running while the radio is on, and sleeps deeply otherwise. */
  readonly processorIdleMa: number;
  readonly processorSleepMa: number;
  /** On top of that, while it works. */
  readonly processorActiveMa: number;
}

export const HARDWARE = {
  cc2420: {
    volts: 3,
    sendMa: [
      [-25, 8.5],
      [-15, 9.9],
      [-10, 11],
      [-5, 14],
      [0, 17.4],
    ],
    listenMa: 18.8,
    idleMa: 0.426,
    wakeUpS: 0.00068,
    sleepMa: 0.02,
    processorIdleMa: 0.15,
    processorSleepMa: 0.007,
  },
  nrf52840: {
    volts: 3,
    sendMa: [
      [-40, 2.3],
      [-20, 2.7],
      [-4, 3.1],
      [0, 4.8],
      [4, 9.6],
      [8, 14.8],
    ],
    listenMa: 4.6,
    idleMa: 0.25,
    wakeUpS: 0.0004,
    sleepMa: 0,
    processorIdleMa: 0.003,
    processorSleepMa: 0.003,
  },
} satisfies Record<string, Omit<Hardware, "processorActiveMa">>;

export const HARDWARE_NAMES = Object.keys(HARDWARE) as (keyof typeof HARDWARE)[];

/** Straight between the table's points, and flat beyond its ends. */
export function sendMaAt({ sendMa }: Hardware, powerDbm: number): number {
  const above = sendMa.findIndex(([dbm]) => dbm >= powerDbm);
  if (above <= 0) return sendMa[above === 0 ? 0 : sendMa.length - 1][1];
  const [[lowDbm, lowMa], [highDbm, highMa]] = [sendMa[above - 1], sendMa[above]];
  return lowMa + ((powerDbm - lowDbm) / (highDbm - lowDbm)) * (highMa - lowMa);
}
