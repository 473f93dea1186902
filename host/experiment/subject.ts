import type { Image } from "../mote/image.js";
import { APPS } from "../scenario/apps/index.js";
import { KEYS, type KeyTable } from "../scenario/keys.js";
import { checkOwnSettings } from "../scenario/own-firmware.js";
import { resolveScenario, type Scenario } from "../scenario/scenario.js";
import type { Setting, Settings } from "../scenario/settings.js";
import { isUsedBy, unusedSettings } from "../scenario/traits.js";
import { imageOf } from "../scenario/world.js";
import type { LocalResources } from "./local-resources.js";
import { finishRun, type WarningHandler, worldFromScenario } from "./run.js";

/** A run's row, whatever was run. */
export type AnyRow = { readonly [column: string]: string | number | boolean | null };

/** What an experiment runs: networks of motes, or labs. */
export interface Subject<Resolved extends { readonly seed: number } = { readonly seed: number }> {
  readonly keys: KeyTable;
  /** Makes one run. */
  readonly command: "run" | "lab";
  /** Checks the settings of one run, and fills in the defaults. */
  resolve(settings: Settings): Resolved;
  isUsedBy(key: string, point: Resolved): boolean;
  /** Those that `command` takes for that point. */
  keysFor(point: Resolved): KeyTable;
  /** Refuses a point that cannot run. Returns warnings. */
  check(settings: Settings, points: () => Iterable<Resolved>): string[];
  /** Reads and compiles every input of a point. */
  readInputs(point: Resolved, resources: LocalResources): Promise<void>;
  run(point: Resolved, resources: LocalResources, onWarning: WarningHandler): Promise<AnyRow>;
  /** Puts the columns of the varied keys in their place. */
  withColumns(row: AnyRow, varied: AnyRow): AnyRow;
}

export async function readNetworkFiles(
  { topology, format, noise }: Pick<Scenario, "topology" | "format" | "noise">,
  resources: LocalResources,
): Promise<void> {
  if (topology !== undefined) await resources.layout(topology, format);
  if (typeof noise === "string") await resources.noiseModel(noise);
}

export const MOTE_NETWORKS: Subject<Scenario> = {
  keys: KEYS,
  command: "run",
  resolve: resolveScenario,
  isUsedBy,
  keysFor: () => KEYS,
  check(settings, points) {
    for (const scenario of points()) APPS[scenario.app].check(scenario);
    return unusedSettings(settings, points());
  },
  async readInputs(scenario, resources) {
    await readNetworkFiles(scenario, resources);
    if (scenario.planner !== undefined) await resources.planner("own", scenario.planner);
    const images: Image[] = [];
    for (const { app = scenario.app, firmware } of [scenario, ...scenario.motes])
      images.push(await imageOf(APPS[app], firmware, scenario, resources));
    checkOwnSettings(scenario, images);
  },
  run: async (scenario, resources, onWarning) => ({
    ...finishRun(await worldFromScenario(scenario, resources, onWarning), onWarning),
  }),
  withColumns(row, varied) {
    const { app, scheduler, nodes, packets, deadline, buffer, seed } = row;
    return { app, scheduler, nodes, packets, deadline, buffer, seed, ...varied, ...row, ...varied };
  },
};

/** Labs if any are named. See `loadLabs` for `ownPaths`. */
export async function subjectFor(lab: Setting | undefined, ownPaths?: ReadonlyMap<string, string>): Promise<Subject> {
  return lab === undefined ? MOTE_NETWORKS : (await import("./lab-subject.js")).loadLabs(lab, ownPaths);
}
