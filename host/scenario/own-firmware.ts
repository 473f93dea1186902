// What a user's module brings to a run: its own settings and metrics, and the layers that it was built with.

import { InputError, quote, suggest } from "../kernel/errors.js";
import type { Image } from "../mote/image.js";
import type { Motes } from "../mote/motes.js";
import { OWN_PREFIX } from "./keys.js";
import type { Scenario } from "./scenario.js";

export const OWN_METRIC_PREFIX = "own_";
export type OwnColumns = { [column: `own${"." | "_"}${string}`]: number | null };

const CHOSEN_BY: Record<string, string> = {
  mac: "--mac and --scheduler",
  routing: "--scheduler",
  sync: "--sync",
  setup: "--setup",
  traffic: "--traffic",
};

/** Layers read their configuration, which is written for the scenario's. Any others would give wrong numbers. */
export function checkLayers({ own }: Image, wanted: Readonly<Record<string, string>>, name: string): void {
  for (const [layer, built] of Object.entries(own?.layers ?? {})) {
    if (wanted[layer] === undefined || wanted[layer] === built) continue;
    throw new InputError(
      `${name} was built for ${layer} ${quote(built)}, and this run has ${quote(wanted[layer])}: give "firmware build" and the run the same ${CHOSEN_BY[layer]}`,
    );
  }
}

export function checkOwnSettings(scenario: Scenario, images: readonly Image[]): void {
  const known = [...new Set(images)].flatMap(({ own }) => own?.settings.map(([name]) => name) ?? []);
  const unknown = Object.keys(scenario.own).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const mend =
    known.length === 0
      ? "settings are listed in a firmware's firmware.yaml"
      : suggest(unknown, known, "see its firmware.yaml");
  throw new InputError(`no firmware of this run has the setting ${OWN_PREFIX}${unknown}: ${mend}`);
}

/** In the module's order. */
export function ownSettingsOf({ own }: Image, scenario: Scenario): [name: string, value: number][] {
  return (
    own?.settings.map(([name, usual]) => [name, Object.hasOwn(scenario.own, name) ? scenario.own[name] : usual]) ?? []
  );
}

/** Adds up the counters that modules export, over all motes and through their reboots. */
export class OwnMetrics {
  private readonly beforeReboots = new Map<string, number>();

  constructor(
    private readonly motes: Motes,
    private readonly images: readonly Image[],
  ) {
    if (!images.some(({ own }) => own?.metrics.length)) return;
    motes.world.trace.power.subscribe((node, isOn) => {
      if (!isOn) this.add(node, this.beforeReboots);
    });
  }

  columns(scenario: Scenario): OwnColumns {
    const columns: OwnColumns = {};
    const totals = new Map(this.beforeReboots);
    for (const { address, isPowered } of this.motes.all) if (isPowered) this.add(address, totals);
    for (const image of new Set(this.images)) {
      for (const [name, value] of ownSettingsOf(image, scenario)) {
        const column = `${OWN_PREFIX}${name}` as const;
        // Two modules may have different defaults for it.
        columns[column] = column in columns && columns[column] !== value ? null : value;
      }
      for (const name of image.own?.metrics ?? []) {
        const total = totals.get(name) ?? 0;
        columns[`${OWN_METRIC_PREFIX}${name}`] = Number.isNaN(total) ? null : total;
      }
    }
    return columns;
  }

  private add(node: number, totals: Map<string, number>): void {
    for (const name of this.images[node].own?.metrics ?? [])
      totals.set(name, (totals.get(name) ?? 0) + Number(this.motes.read(node, name) ?? 0));
  }
}
