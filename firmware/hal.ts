// The whole platform interface. The simulator and a board's glue each provide these imports and call
// the module's exports, one at a time and never from inside an import:
//
//   onBoot()              once, after `_start`
//   onAlarm()             the counter reached the tick given to `alarmSet`
//   onReceive(length)     a frame for this address, or a broadcast, is in the receive buffer
//   onSendDone(acked)     the frame given to `radioSend` is finished, and the radio listens again
//   networkTicks(): i64   read only: the mote's idea of network time, or -1 while it has none
//
// All but `onBoot` are optional.

import { RadioStatus, TraceEvent } from "./abi/interface";

/** A free-running counter at `Setting.TickHz`. It starts anywhere and wraps. */
export declare function clockTicks(): u32;

/** Replaces the one alarm. A tick that is not within the next 2^31 counts as past: it fires at the next tick. */
export declare function alarmSet(tick: u32): void;

/** Sets the address to filter and acknowledge, and a 128-byte buffer. Frame buffers are 4-byte aligned. */
export declare function radioInit(address: u32, receiveBuffer: usize): void;

/** Channel 11 to 26, power -40 to 20. Loses a frame that is arriving. Refused with `Busy` while sending. */
export declare function radioTune(channel: i32, powerDbm: i32, ccaDbm: i32): RadioStatus;

/** Switches the receiver on. The radio boots asleep. */
export declare function radioListen(): void;

/** Loses a frame that is arriving. While sending or acknowledging, it takes effect once that ends. */
export declare function radioSleep(): void;

/** One sample of the channel against the CCA threshold. False unless the radio is listening. */
export declare function radioClear(): bool;

/**
 * Copies a frame, without its checksum, and sends it after the turnaround. Refused with `Asleep` or `Busy`
 * unless listening; only `Ok` leads to `onSendDone`. If `stampOffset` is not 0, the radio adds the
 * counter's value at the frame's start to the little-endian 32-bit field there.
 */
export declare function radioSend(frame: usize, length: i32, stampOffset: i32): RadioStatus;

/** The counter at the start of the frame, while `onReceive` runs. */
export declare function radioReceivedTick(): u32;

/** The strength of the frame, while `onReceive` runs. */
export declare function radioReceivedDbm(): i32;

/** What the mote's UTC receiver reads, in ticks since network time 0; or -1 if it has none. */
export declare function utcTicks(): i64;

/** An entry of the sensor's sample log. */
export declare function sensorRead(index: u32): u32;

export declare function serialWrite(bytes: usize, length: i32): void;

/** 32 random bits. Slow on a board: seed a generator with it. */
export declare function entropy(): u32;

/** A word of the mote's configuration, which stays in flash; 0 past its end. See `Setting`. */
export declare function config(index: i32): u32;

/** Tells the simulator, or a board's serial line, what happened. It never changes what the mote sees. */
export declare function trace(event: TraceEvent, first: u32, second: u32): void;
