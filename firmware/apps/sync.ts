// A sync protocol alone, with the radio always on.

import { BROADCAST, isDataFrame } from "../frame/data-frame";
import * as hal from "../hal";
import * as control from "../mac/control";
import * as csma from "../mac/csma";
import { NEVER, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { ANY_SLOT } from "../schedule/slots";
import { intervalTicks } from "../sync/interval";
import * as sync from "../sync/selected";

export { onSendDone } from "../mac/csma";
export { onAlarm } from "../os/timer";
export { networkTicks } from "../sync/network-clock";

const beaconTimer = createTimer();
let isDue: bool = false;

export function onBoot(): void {
  control.start((): void => {});
  hal.radioListen();
  sync.start(onBeaconDue);
}

function onBeaconDue(): void {
  if (!isDue) awaitTurn();
  isDue = true;
}

/** Neighbours that relay one pulse would otherwise all send at once. */
function awaitTurn(): void {
  startTimer(beaconTimer, now() + 1 + i64(randomBelow(u32(intervalTicks >> 7))), onTurn);
}

function onTurn(): void {
  isDue = csma.isBusy;
  if (isDue) startTimer(beaconTimer, now() + csma.firstBackoffTicks(), onTurn);
  else control.sendBeacon(BROADCAST, ANY_SLOT, NEVER);
}

export function onReceive(length: i32): void {
  if (isDataFrame(csma.incoming, length)) control.receive(length);
}
