// A mote sends the packets of its log as its list says, and relays those of others.

import * as mac from "../mac/selected";
import { onJoined, onOutcome, onPacket } from "../traffic/collection";

export { onReceive, onSendDone } from "../mac/selected";
export { onAlarm } from "../os/timer";
export { networkTicks } from "../sync/network-clock";

export function onBoot(): void {
  mac.start(onJoined, onPacket, onOutcome);
}
