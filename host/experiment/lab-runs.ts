// One run of a lab.

import type { TableRow } from "../cluster/lab.js";
import { InputError } from "../kernel/errors.js";
import { type LabRow, runLabScenario, Violation } from "../scenario/labs/run.js";
import type { Settings } from "../scenario/settings.js";
import type { Labs } from "./lab-subject.js";
import { LocalResources } from "./local-resources.js";
import { checkEnding } from "./output/endings.js";
import { checkNamedFile, writeNamedFile } from "./output/named-file.js";
import type { WarningHandler } from "./run.js";

export interface LabOptions {
  /** A file for the run's space-time diagram, as SVG. */
  readonly diagram?: string;
  /** Where the diagram begins, in simulated seconds. */
  readonly diagramFromS?: number;
  /** A CSV file for the rows that a job works out. */
  readonly answer?: string;
  readonly onAnswer?: (rows: readonly TableRow[]) => void;
  /** Replace what is there. */
  readonly force?: boolean;
  readonly onWarning?: WarningHandler;
}

/** The diagram is drawn after a violation too. */
export async function runOneLab(labs: Labs, settings: Settings, options: LabOptions): Promise<LabRow> {
  const { diagram, diagramFromS, answer, force = false } = options;
  const scenario = labs.resolve(settings);
  const lab = labs.labOf(scenario);
  for (const warning of labs.check(settings, () => [scenario])) options.onWarning?.(warning);
  if (diagramFromS !== undefined && !(diagram !== undefined && diagramFromS >= 0))
    throw new InputError("--diagram-from takes seconds from 0, and needs --diagram");
  checkEnding(diagram, "svg");
  checkEnding(answer, "csv");
  const resources = new LocalResources();
  const outputs = [diagram, answer].filter((path) => path !== undefined);
  if (outputs.length > 0) await labs.readInputs(scenario, resources);
  for (const path of outputs) checkNamedFile(path, force);
  const recorder =
    diagram === undefined ? undefined : new (await import("../report/space-time.js")).SpaceTime(diagramFromS ?? 0);
  let rows: readonly TableRow[] | undefined;
  const outcome = await runLabScenario(lab, scenario, resources, {
    onCluster: (cluster) => recorder?.watch(cluster),
    onAnswer(given) {
      rows = given;
    },
  }).catch((error) => (error instanceof Violation ? error : Promise.reject(error)));
  if (recorder !== undefined)
    writeNamedFile(diagram as string, [recorder.draw(`${lab.name}, seed ${scenario.seed}`).source], force);
  if (outcome instanceof Violation) throw outcome;
  if (rows !== undefined) options.onAnswer?.(rows);
  if (answer === undefined) return outcome;
  if (rows === undefined) throw new InputError(`${lab.name} has no answer to write`);
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const { csvLines } = await import("../report/csv.js");
  writeNamedFile(answer, [csvLines([columns, ...rows.map((row) => columns.map((column) => row[column]))])], force);
  return outcome;
}
