// The keys of a lab's run: those of every lab, those of the radio network under `mesh`, and the lab's own.

import * as z from "zod";
import { type FaultType, KIND_OF_FAULT } from "../../cluster/faults.js";
import type { Lab, LabSetting } from "../../cluster/lab.js";
import { InputError, quote } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { type KeySchema, KeyTable, leavesOf } from "../keys.js";
import { scenarioSchema } from "../schema.js";
import { noted, real, whole } from "../schema-parts.js";
import { findName } from "../settings.js";

const seconds = real(0, LIMITS.runSeconds, "s");
const processId = whole(1, LIMITS.labProcesses);
const chance = real(0, 0.9, "share").default(0);
const { shape: mote } = scenarioSchema;

const megabits = real(1e-6, 1e6);
const processes = (description: string): z.ZodType<number | number[]> =>
  noted(z.union([processId, z.array(processId).min(1)]), description, {
    takes: "a process's number, or a list of them",
  });

const faultSchema = z.strictObject({
  type: noted(z.enum(Object.keys(KIND_OF_FAULT) as FaultType[]), "What happens"),
  at: noted(seconds.default(0), "When, in simulated seconds"),
  until: noted(seconds.optional(), "When it ends"),
  node: processes("The processes that it strikes, or that it parts from the rest"),
  one_way: noted(z.boolean().optional(), "It takes only what they send"),
  by_s: noted(seconds.optional(), "What each sync takes longer, or how far the clock jumps ahead"),
});

const wireSchema = z.strictObject({
  between: processes("The processes at one end"),
  and: processes("Those at the other end; all by default").optional(),
  delay_s: noted(real(0, 1000, "s").optional(), "Added to the delay of lan"),
  bandwidth_mbps: noted(megabits.optional(), "Megabits a second of each of these links, each way"),
});

const commonShape = {
  version: mote.version,
  lab: noted(z.string().min(1), "The lab", { takes: "a lab's name, or a module", flag: "name" }),
  network: noted(z.enum(["lan", "mesh"]).default("lan"), "Wires, or datagrams through mote firmware", { flag: "name" }),
  seed: mote.seed,
  faults: noted(
    z.enum(["none", "random"]).default("none"),
    "Random: the seed picks a mix of those that the lab tolerates",
  ),
  only_faults: noted(
    z.array(whole(1, LIMITS.labFaults)).max(LIMITS.labFaults).optional(),
    "The numbers of the random faults to keep, as --check prints them",
    { otherwise: "all" },
  ),
  events: noted(z.array(faultSchema).max(LIMITS.labFaults).default([]), "Faults at given times"),
  delay_s: noted(
    real(1e-6, 1000, "s").optional(),
    "A message's longest delay, from which time-outs follow. On lan a delay is from a third of it to all of it",
    { otherwise: "0.0015; on mesh, by its size" },
  ),
  loss: noted(chance, "The chance that a message is lost"),
  duplication: noted(chance, "That it comes twice"),
  reordering: noted(chance, "That it is held back"),
  drift_ppm: noted(real(0, 10_000, "ppm").default(100), "The most that a process's clock is fast or slow"),
  disk_sync_s: noted(real(0, 10, "s").default(0.005), "The time that a disk takes to make writes safe"),
  service_s: noted(real(0, 100, "s").optional(), "The time that a process takes over each message that comes to it", {
    otherwise: "0, unless the lab has its own",
  }),
  queue_limit: noted(whole(1, 1e6).default(10_000), "Messages that can wait for one process; more are dropped"),
  bandwidth_mbps: noted(megabits.optional(), "Megabits a second of each link on lan, each way", {
    otherwise: "no limit",
  }),
  wires: noted(
    z.array(wireSchema).max(LIMITS.labWires).default([]),
    "Links on lan with a delay or bandwidth of their own",
  ),
};

const meshShape = {
  mac: noted(z.enum(["ri", "lpl", "csma"]).default("ri"), "The MAC", { flag: "name" }),
  wake: noted(real(0.001, 10, "s").optional(), "Seconds between a receiver's wake-ups", {
    otherwise: "0.125",
    flag: "seconds",
  }),
  payload: noted(whole(28, 116, "B").optional(), "Bytes of MAC payload. A longer message takes several frames", {
    otherwise: "64",
    flag: "bytes",
  }),
  buffer: noted(whole(1, 900).optional(), "Frames that a relay can hold", { otherwise: "400", flag: "frames" }),
  retries: noted(whole(0, 65_535).optional(), "Tries after the first, before a frame is dropped", {
    otherwise: "1000",
  }),
  spacing: mote.spacing.meta({ ...mote.spacing.meta(), otherwise: "18" }),
  ...scenarioSchema.pick({
    area: true,
    topology: true,
    format: true,
    layout: true,
    links: true,
    radio: true,
    noise: true,
    channel: true,
    power: true,

    hardware: true,
  }).shape,
};

export const MESH_GROUPS: readonly string[] = Object.keys(meshShape);

/** Checked, with the defaults filled in. */
export type LabScenario = z.output<z.ZodObject<typeof commonShape & typeof meshShape>> & {
  readonly nodes: number;
  readonly [own: string]: unknown;
};

function typeOf({
  kind,
  usual,
  description,
  range: [low, high] = [0, 0],
  choices = [],
  unit,
}: LabSetting<unknown>): z.ZodType {
  const types: Record<typeof kind, () => z.ZodType> = {
    whole: () => whole(low, high),
    real: () => real(low, high, unit),
    choice: () => z.enum(choices),
    flag: () => z.boolean(),
    text: () => z.string(),
    table: () => z.string().min(1),
  };
  return noted(usual === undefined ? types[kind]().optional() : types[kind]().default(usual), description, {
    takes: kind === "text" ? "text" : undefined,
    isPath: kind === "table",
  });
}

export function keysOf(schema: z.ZodType): KeyTable {
  return new KeyTable(leavesOf(z.toJSONSchema(schema, { io: "input" }) as KeySchema, ""));
}

export const COMMON_KEYS: KeyTable = keysOf(z.object(commonShape));
export const MESH_KEYS: KeyTable = keysOf(z.object(meshShape));

export function schemaOf(lab: Lab): z.ZodType<LabScenario> {
  const taken = ["nodes", "seeds", ...Object.keys(commonShape), ...MESH_GROUPS];
  for (const name of Object.keys(lab.settings)) {
    if (!/^[a-z][a-z\d_]*$/.test(name) || findName(name, taken) !== undefined)
      throw new InputError(
        `lab ${lab.name} cannot have a setting ${quote(name)}: names are in snake_case, and differ from those of every lab`,
      );
  }
  const own = Object.fromEntries(Object.entries(lab.settings).map(([name, setting]) => [name, typeOf(setting)]));
  const nodes = typeOf(lab.nodes);
  if (lab.nodesAlias !== undefined)
    own[lab.nodesAlias] = typeOf({ ...lab.nodes, usual: undefined, description: "The same as nodes" });
  return z.strictObject({
    ...commonShape,
    nodes: nodes.meta({ ...nodes.meta(), flag: "count" }),
    ...own,
    ...meshShape,
  }) as z.ZodType<LabScenario>;
}

/** The keys of docs/labs.md, and the lab's own. */
export type LabSettings = Readonly<Record<string, unknown>>;
