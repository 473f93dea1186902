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
  const { crystals, radios, firstAlarm } = motes;
  const entropy = new RandomField(seed, "entropy");
  const readings = new RandomField(seed, "sensor");
  const jitter = new RandomField(seed, "timestamp jitter");
  const utcErrors = new RandomField(seed, "utc");

  return {
    clockTicks: () => crystals.ticksAt(motes.running, kernel.nowNs) | 0,
    alarmSet(tick) {
      const { running } = motes;
      const nowTicks = crystals.ticksAt(running, kernel.nowNs);
      const ticksAhead = Math.max(1, (tick - (nowTicks | 0)) | 0);
      kernel.schedule(
        firstAlarm + running,
        Math.max(kernel.nowNs + 1, crystals.timeOfNs(running, nowTicks + ticksAhead)),
      );
    },
    radioInit(address, buffer) {
      const { running, memories } = motes;
      memories.receiveWords[running] = memories.wordIndexOf(running, buffer, FRAME_BUFFER_BYTES, "radioInit");
      radios.setAddress(running, address & 0xffff);
    },
    radioTune: (channel, powerDbm, ccaDbm) => radios.tune(motes.running, channel, powerDbm, ccaDbm),
    radioListen: () => radios.listen(motes.running),
    radioSleep: () => radios.sleep(motes.running),
    radioClear: () => (radios.isClear(motes.running) ? 1 : 0),
    radioSend(frame, length, stampOffset) {
      const { running, memories } = motes;
      const firstWord = memories.wordIndexOf(running, frame, length, "radioSend");
      return radios.send(running, memories.coreOf(running).words, firstWord, length, stampOffset);
    },
    radioReceivedTick() {
      const { running, handedOverStartNs: startNs } = motes;
      return crystals.ticksAt(running, startNs + timestampJitterNs * jitter.normal(running, startNs | 0)) | 0;
    },
    radioReceivedDbm: () => Math.max(-128, Math.round(awToDbm(radios.handedOverAw))),
    utcTicks() {
      const address = motes.running;
      const { utcErrorS } = clocks[address];
      if (utcErrorS === undefined) return -1n;
      const utcS = kernel.nowNs / NS_PER_SECOND + utcErrorS * utcErrors.normal(address, kernel.nowNs | 0);
      return BigInt(Math.max(0, Math.round(utcS * tickHz)));
    },
    // A 12-bit converter's noise: readings only have to be repeatable.
    sensorRead: (index) => readings.int32(motes.running, index) >>> 20,
    serialWrite(bytes, length) {
      const { running, memories } = motes;
      if (trace.serial.isWatched) trace.serial.emit(running, memories.copyOf(running, bytes, length, "serialWrite"));
      else memories.byteOffsetOf(running, bytes, length, "serialWrite");
    },
    entropy: () => entropy.int32(motes.running, motes.all[motes.running].entropyDrawn++),
    config: (index) => motes.all[motes.running].config[index] ?? 0,
    trace(event, first, second) {
      if (event === TraceEvent.TableFull) {
        throw new Misuse(
          `filled its ${(Table[first] ?? `#${first}`).toLowerCase()} table, and needs a size of ${second}`,
        );
      }
      trace.firmware.emit(motes.running, event, first, second);
    },
  };
}
