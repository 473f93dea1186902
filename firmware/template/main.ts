// Collection with second chances: a packet that has run out of retries goes back into the buffer.

import * as mac from "motesim/firmware/mac/selected";
import { enqueue, packetBytes } from "motesim/firmware/mac/selected";
import { Outcome } from "motesim/firmware/mac/types";
import * as collection from "motesim/firmware/traffic/collection";
import { chances } from "./settings.generated";

// The platform calls these, and our layers answer.
export { onReceive, onSendDone } from "motesim/firmware/mac/selected";
export { onAlarm } from "motesim/firmware/os/timer";
export { networkTicks } from "motesim/firmware/sync/network-clock";

// A packet is its origin (2), its number (4), a reading (4), then zeros. The first of those counts its chances.
const CHANCES_USED: i32 = 10;

/** A metric of firmware.yaml. */
export let requeued: i32 = 0;

export function onBoot(): void {
  mac.start(collection.onJoined, collection.onPacket, onOutcome);
}

function onOutcome(packet: usize, own: bool, outcome: Outcome): void {
  const isLost = outcome === Outcome.NoAck || outcome === Outcome.ChannelBusy;
  // `Deferred` tells the ledger that this mote still holds the packet.
  collection.onOutcome(packet, own, isLost && requeue(packet) ? Outcome.Deferred : outcome);
}

function requeue(packet: usize): bool {
  if (packetBytes <= CHANCES_USED) return false;
  const used = i32(load<u8>(packet, CHANCES_USED));
  if (used >= min(chances, 255)) return false;
  store<u8>(packet, used + 1, CHANCES_USED);
  if (!enqueue(packet, false)) return false;
  requeued++;
  return true;
}
