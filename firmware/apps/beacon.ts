// Broadcasts a packet once a second, and counts the ones that it hears.

import { Setting } from "../abi/settings";
import { BROADCAST } from "../frame/data-frame";
import { originOf } from "../frame/packet";
import * as hal from "../hal";
import * as oneHop from "../mac/one-hop";
import { LocalTicks } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";

export { onSendDone } from "../mac/csma";
export { onAlarm } from "../os/timer";

export let beaconsHeard: u32 = 0;
export let lastHeardFrom: u32 = BROADCAST;

const ticksPerSecond: u32 = hal.config(Setting.TickHz);
const secondTimer = createTimer();

let nextSecondAt: LocalTicks = randomBelow(ticksPerSecond);
let sending: bool = false;

export function onBoot(): void {
  oneHop.start((): void => {
    sending = false;
  });
  startTimer(secondTimer, nextSecondAt, onSecond);
}

function onSecond(): void {
  nextSecondAt += i64(ticksPerSecond);
  startTimer(secondTimer, nextSecondAt, onSecond);
  // On a channel that stays busy for a whole second, this turn is skipped.
  if (sending) return;
  sending = true;
  oneHop.sendNextPacket(BROADCAST);
}

export function onReceive(length: i32): void {
  const packet = oneHop.receivedPacket(length);
  if (packet === 0) return;
  beaconsHeard++;
  lastHeardFrom = originOf(packet);
}
