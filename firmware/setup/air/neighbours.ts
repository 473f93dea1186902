// Who a mote hears, and how well. Beacon counts give the way in; the acks of checks give both ways.

import { Table, TraceEvent } from "../../abi/interface";
import { Chance } from "../../abi/planner";
import { AirLimit } from "../../abi/settings";
import * as hal from "../../hal";

export const MAX_NEIGHBOURS: i32 = AirLimit.Neighbours;
/** Costs are expected tries, in 64ths. */
export const ONE_TRY: u32 = 64;
export const NO_COST: u32 = 0xffff;
const MOST_COUNTED: u32 = 64;

@unmanaged
export class Neighbour {
  address: u16 = 0;
  wakeSlot: u16 = 0;
  /** Of its own route, as it last said. */
  cost: u16 = 0;
  epoch: u16 = 0;
  hops: u8 = 0;
  dbm: i8 = 0;
  sequence: u8 = 0;
  heard: u8 = 0;
  expected: u8 = 0;
  /** This mote's beats since it last heard it, while it listened all the time; 0 if it has slept since. */
  beats: u8 = 0;
  tries: u8 = 0;
  acks: u8 = 0;

  /** The share of its beacons that arrive. A silence counts, or one lucky beacon would make a perfect link. */
  get inChance(): u32 {
    return (
      (u32(Chance.Certain) * this.heard) / (u32(this.expected) + max<u32>(this.beats, 3) - 3 + u32(this.expected < 8))
    );
  }

  /** That a frame arrives and its ack comes back: the beacons' word at first, then more and more the acks'. */
  get chance(): u32 {
    const guess = (this.inChance * this.inChance) / Chance.Certain;
    return (4 * guess + u32(Chance.Certain) * this.acks) / (4 + u32(this.tries));
  }

  /** Of a route through it. Of two equal links the stronger is better, since it survives more collisions. */
  get costThrough(): u32 {
    const linkCost = (ONE_TRY * Chance.Certain) / max<u32>(this.chance, 1) + u32(max(-60 - i32(this.dbm), 0) >> 2);
    return min(u32(this.cost) + linkCost, NO_COST);
  }
}

const table: usize = memory.data(MAX_NEIGHBOURS * offsetof<Neighbour>(), 4);
export let count: i32 = 0;
/** It hears more motes than it can keep. */
export let isCrowded: bool = false;

export function at(index: i32): Neighbour {
  return changetype<Neighbour>(table + usize(index) * offsetof<Neighbour>());
}

export function indexOf(address: u32): i32 {
  for (let index = 0; index < count; index++) if (at(index).address === address) return index;
  return -1;
}

/** A full table keeps those nearest the sink, and then the strongest. */
function worthOf(dbm: i32, cost: u32): i32 {
  return dbm - i32(min(cost, 255 * ONE_TRY) >> 1);
}

function placeFor(dbm: i32, cost: u32, pinned: u32): i32 {
  if (count < MAX_NEIGHBOURS) return count++;
  isCrowded = true;
  hal.trace(TraceEvent.TableCrowded, Table.Neighbours, MAX_NEIGHBOURS);
  let place = -1;
  // The margin keeps equals from pushing each other out.
  let least = worthOf(dbm, cost) - 6;
  for (let index = 0; index < count; index++) {
    const other = at(index);
    const worth = worthOf(other.dbm, other.inChance < u32(Chance.Certain / 3) ? NO_COST : other.cost);
    if (worth >= least || other.address === pinned) continue;
    least = worth;
    place = index;
  }
  return place;
}

/** Notes a broadcast beacon, and returns its sender's index, or -1. `pinned` is never pushed out. */
export function hear(address: u32, sequence: u32, cost: u32, isCounting: bool, pinned: u32): i32 {
  const dbm = hal.radioReceivedDbm();
  let index = indexOf(address);
  if (index < 0) {
    index = placeFor(dbm, cost, pinned);
    if (index < 0) return -1;
    const fresh = at(index);
    fresh.address = u16(address);
    fresh.heard = 1;
    fresh.expected = 1;
    fresh.beats = 0;
    fresh.tries = 0;
    fresh.acks = 0;
  }
  const neighbour = at(index);
  const gap = (sequence - neighbour.sequence) & 0xff;
  // A wide gap in so short a time is a reboot.
  if (neighbour.beats > 0 && gap > 0 && gap <= 16 + u32(neighbour.beats)) {
    const expected = u32(neighbour.expected) + gap;
    const halvings = u32(expected > MOST_COUNTED) + u32(expected > 2 * MOST_COUNTED);
    neighbour.heard = u8((u32(neighbour.heard) + 1 + halvings) >> halvings);
    neighbour.expected = u8((expected + halvings) >> halvings);
  }
  neighbour.sequence = u8(sequence);
  neighbour.beats = u8(isCounting);
  neighbour.dbm = i8(dbm);
  return index;
}

export function noteTries(address: u32, tries: u32, acks: u32): void {
  const index = indexOf(address);
  if (index < 0) return;
  const neighbour = at(index);
  const halvings = u32(neighbour.tries > 24);
  neighbour.tries = u8((u32(neighbour.tries) >> halvings) + tries);
  neighbour.acks = u8((u32(neighbour.acks) >> halvings) + acks);
}

/** Only a mote that listens all the time can tell a missed beacon from one that it slept through. */
export function beat(isCounting: bool): void {
  for (let index = 0; index < count; index++) {
    const neighbour = at(index);
    neighbour.beats = isCounting && neighbour.beats > 0 ? u8(min<u32>(neighbour.beats + 1, 100)) : 0;
  }
}
