import { gzipSync } from "node:zlib";
import { InputError } from "../kernel/errors.js";
import { NS_PER_SECOND, secondsToNs } from "../kernel/kernel.js";
import { nodeRowsOf, roundRowsOf } from "../scenario/node-rows.js";
import type { Row } from "../scenario/row.js";
import type { Settings } from "../scenario/settings.js";
import type { World } from "../scenario/world.js";
import { fileError } from "./files.js";
import type { LocalResources } from "./local-resources.js";
import { checkEnding } from "./output/endings.js";
import type { NamedFile } from "./output/named-file.js";
import { finishRun, type WarningHandler } from "./run.js";

export interface RunOutputs {
  /** A folder for runs.csv, nodes.csv, scenario.yaml and the report. */
  readonly out?: string;
  /** A file for every frame on the air. */
  readonly pcap?: string;
  /** A file for what the motes write to their serial lines, framed as a board frames it. */
  readonly serial?: string;
  /** Where the report's radio timeline begins, in simulated seconds. */
  readonly timelineFromS?: number;
  /** Replace what motesim wrote there before. */
  readonly force?: boolean;
}

async function openOutput(path: string, force: boolean): Promise<NamedFile> {
  return new (await import("./output/named-file.js")).NamedFile(path, force);
}

/** Returns the function that ends the file. */
async function startPcap(world: World, path: string, force: boolean): Promise<() => void> {
  const { PcapWriter } = await import("../report/pcap.js");
  const file = await openOutput(path, force);
  const writer = new PcapWriter((bytes) => file.write(bytes));
  world.trace.frameStart.subscribe((frame) => writer.add(frame));
  return (): void => {
    writer.flush();
    file.close();
  };
}

async function startSerial(world: World, path: string, force: boolean): Promise<() => void> {
  const { encodeFrame, Kind } = await import("../flash/link.js");
  const file = await openOutput(path, force);
  world.trace.serial.subscribe((_node, bytes) => file.write(encodeFrame(Kind.Serial, bytes)));
  return (): void => file.close();
}

/** Returns the function that fills the folder. */
async function startFolder(
  world: World,
  settings: Settings,
  resources: LocalResources,
  out: string,
  outputs: RunOutputs,
  onWarning: WarningHandler,
): Promise<(row: Row) => Promise<void>> {
  const { timelineFromS = 0, force = false } = outputs;

  const [
    { Experiment },
    { identify },
    { FILES, ResultsFolder, writeResult },
    { writeRunReport },
    { recordDetail },
    { csvTable },
  ] = await Promise.all([
    import("./experiment.js"),
    import("./identity.js"),
    import("./results-folder.js"),
    import("./reports.js"),
    import("../report/run/recorder.js"),
    import("../report/csv.js"),
  ]);
  const experiment = new Experiment(settings);
  const folder = await ResultsFolder.claim(out, "run", experiment, await identify(experiment, resources), force);
  const finishDetail = recordDetail(world, secondsToNs(timelineFromS));
  return async (row): Promise<void> => {
    const nodes = nodeRowsOf(world);
    const detail = finishDetail(row, nodes);
    try {
      await folder.writeRuns(() => [csvTable([row])]);
      await writeResult(folder.path(FILES.nodes), csvTable(nodes));
      const rounds = roundRowsOf(world);
      if (rounds.length > 0) await writeResult(folder.path(FILES.rounds), csvTable(rounds));
      await writeResult(folder.path(FILES.detail), gzipSync(JSON.stringify(detail), { level: 1 }));
      await writeRunReport(out, detail, onWarning);
    } catch (error) {
      throw fileError(error, "write to", out);
    }
  };
}

/** Runs a world that has not started, with whatever watchers its outputs need. Each loads only if asked for. */
export async function runWithOutputs(
  world: World,
  settings: Settings,
  resources: LocalResources,
  outputs: RunOutputs,
  onWarning: WarningHandler,
): Promise<Row> {
  const { out, pcap, serial, force = false, timelineFromS = 0 } = outputs;
  const { span } = world.workload;
  const endS = span.endNs / NS_PER_SECOND + (span.startNs === 0 ? 0 : span.workingS);
  if (!(timelineFromS >= 0 && timelineFromS < endS))
    throw new InputError(`--timeline-from must be from 0 to the run's end at ${Math.floor(endS)} s`);
  if (out === undefined && outputs.timelineFromS !== undefined)
    throw new InputError("--timeline-from is for the report: add --out");
  checkEnding(pcap, "pcap");
  checkEnding(serial, "serial");
  // One output that is refused must leave the others as they were.
  for (const path of [pcap, serial])
    if (path !== undefined) (await import("./output/named-file.js")).checkNamedFile(path, force);
  const fillFolder =
    out === undefined ? undefined : await startFolder(world, settings, resources, out, outputs, onWarning);
  const endPcap = pcap === undefined ? undefined : await startPcap(world, pcap, force);
  const endSerial = serial === undefined ? undefined : await startSerial(world, serial, force);
  let row: Row;
  try {
    row = finishRun(world, onWarning);
  } finally {
    // The frames before a fault are the ones most wanted.
    endPcap?.();
    endSerial?.();
  }
  await fillFolder?.(row);
  return row;
}
