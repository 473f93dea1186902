// The bounded packet buffer: records, and lists to keep them in.

import { CollectBytes, Setting } from "../abi/settings";
import * as hal from "../hal";
import { reserve } from "../os/arena";
import { copyBytes } from "../os/bytes";
import { STAMP_BYTES } from "../sync/selected";

const bodyBytes: i32 = i32(hal.config(Setting.PayloadBytes)) - CollectBytes.Dispatch;
// The room for a stamp is kept under every sync protocol, so that they all carry the same packets.
const hasStampRoom: bool = bodyBytes >= CollectBytes.PacketHeader + CollectBytes.Stamp;
export const stampsRideOnData: bool = hasStampRoom && STAMP_BYTES > 0;
export const packetBytes: i32 = hasStampRoom ? bodyBytes - CollectBytes.Stamp : bodyBytes;

export enum Mark {
  Numbered = 1,
  /** This mote made the packet, and it has not left yet. */
  FromHere = 2,
  /** The bits from here up count the next hops that have failed it. */
  FailedHop = 4,
}

/** `CollectBytes.QueueRecordHeader` bytes; the packet follows. */
@unmanaged
export class Record {
  /** Always one in which the next hop listens. */
  sendSlot: u32 = 0;
  /** The next record of its list. The buffer lies in the first page, so 16 bits reach it. */
  next: u16 = 0;
  nextHop: u16 = 0;
  failedTries: u16 = 0;
  sequenceNumber: u8 = 0;
  marks: u8 = 0;

  get packet(): usize {
    return changetype<usize>(this) + usize(CollectBytes.QueueRecordHeader);
  }
}

export function recordAt(address: usize): Record {
  return changetype<Record>(address);
}

@unmanaged
export class RecordList {
  first: usize = 0;
  last: usize = 0;

  append(record: usize): void {
    recordAt(record).next = 0;
    if (this.first === 0) this.first = record;
    else recordAt(this.last).next = u16(record);
    this.last = record;
  }

  /** `before` is the record ahead of it, or 0 for the first. */
  removeAfter(before: usize): usize {
    const record = before === 0 ? this.first : usize(recordAt(before).next);
    if (before === 0) this.first = recordAt(record).next;
    else recordAt(before).next = recordAt(record).next;
    if (record === this.last) this.last = before;
    return record;
  }

  /** Empties the list; its records stay chained from the one returned. */
  takeAll(): usize {
    const chain = this.first;
    this.first = 0;
    return chain;
  }
}

const spare = changetype<RecordList>(memory.data(offsetof<RecordList>(), 4));
/** The mote's own packet has a place beside the buffer. */
export let ownRecord: usize = 0;

export function start(): void {
  const recordBytes = usize(CollectBytes.QueueRecordHeader + packetBytes + 3) & ~3;
  const capacity = hal.config(Setting.BufferPackets);
  ownRecord = reserve(u64(capacity + 1) * u64(recordBytes));
  for (let index: usize = 1; index <= usize(capacity); index++) spare.append(ownRecord + index * recordBytes);
}

export function isFull(): bool {
  return spare.first === 0;
}

/** Returns the record, or 0 if the buffer is full. */
export function keep(packet: usize, own: bool): usize {
  if (!own && isFull()) return 0;
  const address = own ? ownRecord : spare.removeAfter(0);
  const record = recordAt(address);
  record.failedTries = 0;
  record.marks = own ? u8(Mark.FromHere) : 0;
  copyBytes(record.packet, packet, packetBytes);
  return address;
}

export function release(address: usize): void {
  if (address !== ownRecord) spare.append(address);
}
