import { FrameReader, Kind } from "../flash/link.js";
import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { Testbed, type TestbedRow } from "../scenario/testbed.js";
import type { World } from "../scenario/world.js";
import { readInput } from "./files.js";
import type { WarningHandler } from "./run.js";

// Walks end at many motes, whose clocks differ a little.
const CLOCK_SLACK_S = 5;

/** One result row from captures of the serial lines of a network's gateways. */
export async function readSerialLogs(
  paths: readonly string[],
  world: World,
  onWarning: WarningHandler,
): Promise<TestbedRow> {
  const testbed = new Testbed(world);
  for (const path of paths) {
    const reader = new FrameReader();
    let [records, latestS] = [0, Number.NEGATIVE_INFINITY];
    for (const { kind, content } of reader.take(await readInput(path, LIMITS.resultsFileBytes))) {
      if (kind !== Kind.Serial) continue;
      const place = `${path}: record ${++records}`;
      const timeS = testbed.add(content, place);
      if (timeS < latestS - CLOCK_SLACK_S)
        throw new InputError(`${place} goes back in time, so the gateway restarted: give each run a file of its own`);
      latestS = Math.max(latestS, timeS);
    }
    if (records === 0)
      throw new InputError(`${path} holds no packet from a gateway: capture its serial line in raw mode, as bytes`);
    if (reader.damagedCount > 0)
      onWarning(`${path} has ${withCommas(reader.damagedCount)} damaged frames, and any packets in them count as lost`);
  }
  const { workingS } = world.workload.span;
  const { drain = 0, deadline, slot } = world.scenario;
  if (testbed.lastArrivalS < workingS - drain - deadline * slot)
    onWarning(
      `the last packet came at ${withCommas(testbed.lastArrivalS)} s of ${withCommas(workingS)}: a capture that ended early gives too low a yield`,
    );
  return testbed.row();
}
