// The other side of firmware/hal.ts. Every call acts on the mote that is running.

import { Table, TraceEvent } from "../../firmware/abi/interface.js";
import { NS_PER_SECOND } from "../kernel/kernel.js";
import { RandomField } from "../kernel/random.js";
import { FRAME_BUFFER_BYTES } from "../radio/frame.js";
import { awToDbm } from "../radio/power.js";
import { Misuse } from "./abort.js";
import type { HalImports } from "./core.js";
import type { MoteOptions, Motes } from "./motes.js";

export const HAL_IMPORTS = [
  "clockTicks",
  "alarmSet",
  "radioInit",
  "radioTune",
  "radioListen",
  "radioSleep",
  "radioClear",
  "radioSend",
  "radioReceivedTick",
  "radioReceivedDbm",
  "utcTicks",
  "sensorRead",
  "serialWrite",
  "entropy",
  "config",
  "trace",
] as const;

export function createHal(
  motes: Motes,
  { seed, timestampJitterNs, clocks, crystal: { tickHz } }: MoteOptions,
): Record<(typeof HAL_IMPORTS)[number], HalImports[string]> {
  const { kernel, trace } = motes.world;
  const entropy = new RandomField(seed, "entropy");
  const readings = new RandomField(seed, "sensor");
  const jitter = new RandomField(seed, "timestamp jitter");
  const utcErrors = new RandomField(seed, "utc");

  return {
    clockTicks: () => motes.running.crystal.ticksAt(kernel.nowNs) | 0,
    alarmSet(tick) {
      const { crystal, alarm } = motes.running;
      const nowTicks = crystal.ticksAt(kernel.nowNs);
      const ticksAhead = Math.max(1, (tick - (nowTicks | 0)) | 0);
      kernel.schedule(alarm, Math.max(kernel.nowNs + 1, crystal.timeOfNs(nowTicks + ticksAhead)));
    },
    radioInit(address, buffer) {
      motes.running.receiveWord = motes.running.wordIndexOf(buffer, FRAME_BUFFER_BYTES, "radioInit");
      motes.radios.setAddress(motes.running.address, address & 0xffff);
    },
    radioTune: (channel, powerDbm, ccaDbm) => motes.radios.tune(motes.running.address, channel, powerDbm, ccaDbm),
    radioListen: () => motes.radios.listen(motes.running.address),
    radioSleep: () => motes.radios.sleep(motes.running.address),
    radioClear: () => (motes.radios.isClear(motes.running.address) ? 1 : 0),
    radioSend(frame, length, stampOffset) {
      const mote = motes.running;
      const firstWord = mote.wordIndexOf(frame, length, "radioSend");
      return motes.radios.send(mote.address, mote.core.words, firstWord, length, stampOffset);
    },
    radioReceivedTick() {
      const { address, crystal } = motes.running;
      const startNs = motes.handedOverStartNs;
      return crystal.ticksAt(startNs + timestampJitterNs * jitter.normal(address, startNs | 0)) | 0;
    },
    radioReceivedDbm: () => Math.max(-128, Math.round(awToDbm(motes.radios.handedOverAw))),
    utcTicks() {
      const { address } = motes.running;
      const { utcErrorS } = clocks[address];
      if (utcErrorS === undefined) return -1n;
      const utcS = kernel.nowNs / NS_PER_SECOND + utcErrorS * utcErrors.normal(address, kernel.nowNs | 0);
      return BigInt(Math.max(0, Math.round(utcS * tickHz)));
    },
    // A 12-bit converter's noise: readings only have to be repeatable.
    sensorRead: (index) => readings.int32(motes.running.address, index) >>> 20,
    serialWrite(bytes, length) {
      const mote = motes.running;
      const start = mote.byteOffsetOf(bytes, length, "serialWrite");
      if (trace.serial.isWatched)
        trace.serial.emit(mote.address, new Uint8Array(mote.core.words.buffer, start, length).slice());
    },
    entropy: () => entropy.int32(motes.running.address, motes.running.entropyDrawn++),
    config: (index) => (index >= 0 && index < motes.running.config.length ? motes.running.config[index] : 0),
    trace(event, first, second) {
      if (event === TraceEvent.TableFull) {
        throw new Misuse(
          `filled its ${(Table[first] ?? `#${first}`).toLowerCase()} table, and needs a size of ${second}`,
        );
      }
      trace.firmware.emit(motes.running.address, event, first, second);
    },
  };
}
