// `--mac csma`: the radio never sleeps.

import * as hal from "../hal";
import { Outcome } from "./types";
import * as unslotted from "./unslotted";

export { packetBytes } from "./buffer";
export { onSendDone } from "./csma";
export { enqueue, receive as onReceive } from "./unslotted";

export const SKIPS_OLD_ROUNDS: bool = false;

export function start(
  onJoined: () => void,
  onPacket: (packet: usize) => void,
  onOutcome: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  unslotted.start(onJoined, onPacket, onOutcome, unslotted.tryByCsma, (): void => hal.radioListen());
}
