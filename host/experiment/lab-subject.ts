import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type * as z from "zod";
import type { Lab } from "../cluster/lab.js";
import { InputError, quote, suggest } from "../kernel/errors.js";
import { KeyTable } from "../scenario/keys.js";
import { LABS } from "../scenario/labs/bundled.js";
import { fieldScenarioOf, meshScenarioOf } from "../scenario/labs/mesh-scenario.js";
import { type LabRow, runLabScenario, tablesOf } from "../scenario/labs/run.js";
import { keysOf, type LabScenario, MESH_KEYS, schemaOf } from "../scenario/labs/schema.js";
import { processCountOf, untoleratedBy } from "../scenario/labs/validity.js";
import { parseSettings } from "../scenario/parse.js";
import { findName, type Setting, type Settings, settingError } from "../scenario/settings.js";
import { readInput } from "./files.js";
import { isModule } from "./lab-modules.js";
import type { LocalResources } from "./local-resources.js";
import { type AnyRow, readNetworkFiles, type Subject } from "./subject.js";

interface Entry {
  readonly lab: Lab;
  readonly schema: z.ZodType<LabScenario>;
  readonly keys: KeyTable;
}

export class Labs implements Subject<LabScenario> {
  readonly command = "lab";
  /** Of all the labs together. Each ignores those of the others. */
  readonly keys = new KeyTable();
  private readonly entries = new Map<string, Entry>();

  /** By the name that the settings give each. */
  constructor(labs: ReadonlyMap<string, Lab>) {
    for (const [name, lab] of labs) {
      const schema = schemaOf(lab);
      const keys = keysOf(schema);
      this.entries.set(name, { lab, schema, keys });
      for (const [key, own] of keys) if (!this.keys.has(key)) this.keys.set(key, own);
    }
  }

  labOf(scenario: LabScenario): Lab {
    return this.entryOf(scenario.lab).lab;
  }

  resolve(settings: Settings): LabScenario {
    const name = this.nameOf(settings.get("lab")?.value);
    const { lab, schema, keys } = this.entryOf(name);
    const ignored = [...settings].flatMap(([key, { value }]) => (keys.has(key) ? [] : [[key, value]]));
    const own = new Map([...settings].filter(([key]) => keys.has(key))).set("lab", { value: name });
    const parsed = parseSettings(own, schema, keys);
    const nodes = (parsed[lab.nodesAlias ?? "nodes"] ?? parsed.nodes) as number;
    if (own.has("nodes") && nodes !== parsed.nodes)
      throw new InputError(`nodes and ${lab.nodesAlias} are the same: leave one out`);
    return { ...Object.fromEntries(ignored), ...parsed, nodes };
  }

  isUsedBy(key: string, { lab, network, mac }: LabScenario): boolean {
    const entry = this.entryOf(lab);
    const hasMotes = network === "mesh" || entry.lab.field !== undefined;
    return entry.keys.has(key) && (!MESH_KEYS.has(key) || (hasMotes && (key !== "wake" || mac !== "csma")));
  }

  keysFor(scenario: LabScenario): KeyTable {
    return new KeyTable([...this.entryOf(scenario.lab).keys].filter(([key]) => this.isUsedBy(key, scenario)));
  }

  check(settings: Settings, points: () => Iterable<LabScenario>): string[] {
    const warnings = new Set<string>();
    const unused = new Set([...settings.keys()].filter((key) => key !== "seeds"));
    for (const scenario of points()) {
      const lab = this.labOf(scenario);
      const processCount = processCountOf(lab, scenario);
      if (fieldScenarioOf(lab, scenario) === undefined && scenario.network === "mesh")
        meshScenarioOf(scenario, processCount);
      for (const key of unused) if (this.isUsedBy(key, scenario)) unused.delete(key);
      for (const kind of untoleratedBy(lab, scenario)) warnings.add(`${lab.name} does not claim to tolerate ${kind}`);
    }
    for (const key of unused)
      throw settingError(
        settings.get(key)?.origin,
        `${key} is for network mesh${key === "wake" ? ", under lpl or ri" : ""}`,
      );
    return [...warnings];
  }

  async readInputs(scenario: LabScenario, resources: LocalResources): Promise<void> {
    if (isModule(scenario.lab)) await resources.bytesOf(scenario.lab);
    await tablesOf(this.labOf(scenario), scenario, resources);
    await readNetworkFiles(scenario, resources);
  }

  run(scenario: LabScenario, resources: LocalResources): Promise<LabRow> {
    return runLabScenario(this.labOf(scenario), scenario, resources);
  }

  withColumns({ lab, nodes, network, ...outputs }: AnyRow, { lab: _, ...varied }: AnyRow): AnyRow {
    return { lab, nodes, network, ...varied, ...outputs, ...varied };
  }

  private nameOf(written: unknown): string {
    const name = String(written).trim();
    const known = this.entries.has(name) ? name : findName(name, this.entries.keys());
    if (known === undefined) throw new InputError(`unknown lab ${quote(name)}`);
    return known;
  }

  private entryOf(name: string): Entry {
    return this.entries.get(name) as Entry;
  }
}

export function checkIsLab(lab: unknown, what: string): Lab {
  const { name, nodes, settings, tolerates, start } = (lab ?? {}) as Partial<Lab>;
  if (
    typeof name === "string" &&
    nodes?.kind === "whole" &&
    typeof settings === "object" &&
    Array.isArray(tolerates) &&
    typeof start === "function"
  )
    return lab as Lab;
  throw new InputError(`${what} must be a lab, with a name, nodes, settings, tolerates and start: see docs/own-lab.md`);
}

export async function importLab(path: string): Promise<Lab> {
  await readInput(path);
  const module = await import(pathToFileURL(resolve(path)).href).catch((error) =>
    Promise.reject(new InputError(`${path} does not load: ${error}`)),
  );
  return checkIsLab(module.default, `the default export of ${path}`);
}

/** With `ownPaths`, a module is loaded from the path that it gives, and from nowhere else. */
export async function loadLabs({ value, origin }: Setting, ownPaths?: ReadonlyMap<string, string>): Promise<Labs> {
  const labs = new Map<string, Lab>();
  for (const name of [value].flat().map((one) => String(one).trim())) {
    const bundled = findName(name, LABS.keys());
    if (bundled !== undefined) labs.set(bundled, LABS.get(bundled) as Lab);
    else if (!isModule(name))
      throw settingError(
        origin,
        `unknown lab ${quote(name)}: ${suggest(name, [...LABS.keys()], '"motesim lab" lists them')}`,
      );
    else if (origin !== undefined)
      throw settingError(
        origin,
        `a file may not name code to run unless you allow it: if you trust ${quote(name)}, add --allow-code`,
      );
    else if (ownPaths?.has(name) === false) throw new InputError(`this worker was not started with --lab ${name}`);
    else labs.set(name, await importLab(ownPaths?.get(name) ?? name));
  }
  if (labs.size === 0) throw settingError(origin, "lab is an empty list");
  if (new Set([...labs.values()].map(({ name }) => name)).size < labs.size)
    throw new InputError("two of the labs have the same name, so their rows could not be told apart");
  return new Labs(labs);
}
