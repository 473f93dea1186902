// Cristian's method: ask a server, and allow for half the round trip. Across several hops the server is the
// neighbour nearest the root. The next in rank is the hot standby: it keeps the root's time, and takes over.

import * as client from "./client";
import * as exchange from "./exchange";
import * as timeline from "./timeline";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./client";

export function start(onBeaconDue: () => void): void {
  client.startClient(onBeaconDue, (): void => {
    client.followUtc();
    client.beat();
  });
}

export function write(message: usize, room: i32, slot: u32): i32 {
  return timeline.isSettled() ? exchange.write(message, room, slot) : 0;
}

export function receive(message: usize, length: i32, from: u32, wakeSlot: u32): bool {
  if (!exchange.isWellFormed(message, length, 0)) return false;
  if (client.hear(message, from, wakeSlot, 1, false) >= 0 && client.takeSample(message)) timeline.setClock();
  return true;
}
