// Every mote but the sink sends to the sink, back to back, asking for acks.

import { TraceEvent } from "../abi/interface";
import { Setting } from "../abi/settings";
import { tracePacket } from "../frame/packet";
import * as hal from "../hal";
import * as oneHop from "../mac/one-hop";

export { onSendDone } from "../mac/csma";
export { onAlarm } from "../os/timer";

const sink: u32 = hal.config(Setting.Sink);
const isSink: bool = hal.config(Setting.Address) === sink;

export function onBoot(): void {
  oneHop.start(sendToSink);
  if (!isSink) sendToSink();
}

function sendToSink(): void {
  oneHop.sendNextPacket(sink);
}

export function onReceive(length: i32): void {
  const packet = oneHop.receivedPacket(length);
  if (isSink && packet !== 0) tracePacket(TraceEvent.PacketDelivered, packet);
}
