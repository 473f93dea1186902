// The slot MAC's bounded buffer. Packets that can go in the current slot are kept apart from those that
// wait, first come first served, so that picking the next frame costs nothing.

import { CollectBytes, Setting } from "../abi/settings";
import * as hal from "../hal";
import { reserve } from "../os/arena";
import { listeningSlotFrom } from "../schedule/slots";
import { Hop } from "./types";

export const NO_SLOT: u32 = u32.MAX_VALUE;

/** `CollectBytes.QueueRecordHeader` bytes; the packet follows. */
@unmanaged
export class QueueRecord {
  /** Always one in which the next hop listens. */
  sendSlot: u32 = 0;
  /** The next record of its list. A mote's memory is one page, so 16 bits reach it. */
  next: u16 = 0;
  nextHop: u16 = 0;
  failedTries: u16 = 0;
  sequenceNumber: u8 = 0;
  numbered: bool = false;

  get packet(): usize {
    return changetype<usize>(this) + usize(CollectBytes.QueueRecordHeader);
  }
}

@unmanaged
class RecordList {
  first: usize = 0;
  last: usize = 0;

  append(record: usize): void {
    recordAt(record).next = 0;
    if (this.first === 0) this.first = record;
    else recordAt(this.last).next = u16(record);
    this.last = record;
  }

  removeFirst(): usize {
    const record = this.first;
    this.first = recordAt(record).next;
    return record;
  }

  /** Empties the list; its records stay chained from the one returned. */
  takeAll(): usize {
    const chain = this.first;
    this.first = 0;
    return chain;
  }
}

const ready = changetype<RecordList>(memory.data(offsetof<RecordList>(), 4));
const waiting = changetype<RecordList>(memory.data(offsetof<RecordList>(), 4));
const spare = changetype<RecordList>(memory.data(offsetof<RecordList>(), 4));
const period: u32 = hal.config(Setting.PeriodSlots);

// The mote's own packet has a place beside the buffer.
let ownRecord: usize = 0;
let readySlot: u32 = 1;
let earliestWaitingSlot: u32 = NO_SLOT;

function recordAt(address: usize): QueueRecord {
  return changetype<QueueRecord>(address);
}

export function start(packetBytes: i32): void {
  const recordBytes = usize(CollectBytes.QueueRecordHeader + packetBytes + 3) & ~3;
  const capacity = hal.config(Setting.BufferPackets);
  ownRecord = reserve(u64(capacity + 1) * u64(recordBytes));
  for (let index: usize = 1; index <= usize(capacity); index++) spare.append(ownRecord + index * recordBytes);
}

/** Returns where to put the packet's bytes, or 0 if the buffer is full. One own packet at a time. */
export function add(hop: Hop, own: bool): usize {
  if (!own && spare.first === 0) return 0;
  const address = own ? ownRecord : spare.removeFirst();
  const record = recordAt(address);
  record.sendSlot = listeningSlotFrom(hop.dueSlot, hop.wakeSlot, period);
  record.nextHop = u16(hop.address);
  record.failedTries = 0;
  record.numbered = false;
  file(address);
  return record.packet;
}

function file(address: usize): void {
  const record = recordAt(address);
  if (record.sendSlot < readySlot) record.sendSlot = listeningSlotFrom(readySlot, record.sendSlot, period);
  if (record.sendSlot === readySlot) {
    ready.append(address);
  } else {
    waiting.append(address);
    earliestWaitingSlot = min(earliestWaitingSlot, record.sendSlot);
  }
}

function fileChain(first: usize): void {
  for (let address = first; address !== 0; ) {
    const next = recordAt(address).next;
    file(address);
    address = next;
  }
}

/** Whatever missed an earlier slot waits for its next hop's next one, ahead of the rest. */
export function advanceTo(slot: u32): void {
  if (slot <= readySlot) return;
  readySlot = slot;
  if (ready.first === 0 && earliestWaitingSlot > slot) return;
  const leftOver = ready.takeAll();
  const waited = waiting.takeAll();
  earliestWaitingSlot = NO_SLOT;
  fileChain(leftOver);
  fileChain(waited);
}

export function nextSendSlot(): u32 {
  return ready.first !== 0 ? readySlot : earliestWaitingSlot;
}

/** Only while a packet is ready. */
export function head(): QueueRecord {
  return recordAt(ready.first);
}

export function isOwn(record: QueueRecord): bool {
  return changetype<usize>(record) === ownRecord;
}

export function removeHead(): void {
  const address = ready.removeFirst();
  if (address !== ownRecord) spare.append(address);
}
