// The one definition of a scenario's keys. Validation, defaults, flags, help and docs/scenario.md come from it.

import * as z from "zod";
import { LIMITS } from "../kernel/limits.js";
import { looksLikeQuantity } from "../kernel/units.js";
import { HARDWARE_NAMES } from "../mote/hardware.js";
import { RUNTIMES } from "../mote/processor.js";
import { DEFAULT_TIME_LIMIT_S } from "../planning/optimal.js";
import { SCHEDULERS } from "../planning/planner.js";
import { PROFILE_NAMES } from "../radio/profiles.js";
import { SHAPES } from "../topology/generate.js";
import { FORMATS } from "../topology/read/formats.js";
import { eventSchema } from "./event-schema.js";
import { batteryMah, channel, nodeId, nodeIds, noted, powerDbm, real, whole } from "./schema-parts.js";

const COLLECT = { usedBy: ["collect"] };
const TASKS = { usedBy: ["tasks"] };
const STEADY = { usedBy: ["steady traffic"] };
const SLOT_MAC = { usedBy: ["mac slot"] };
const SLOTS = { usedBy: ["mac slot", "tasks", "beacons"] };
const SYNCED = { usedBy: ["mac slot", "beacons", "sync"] };

const TIMED = { usedBy: ["processor time"] };
const milliamps = real(0, 1000, "mA").optional();
const FROM_HARDWARE = { otherwise: "the hardware's" };

const noiseFile = z.string().refine((text) => text !== "" && !looksLikeQuantity(text));

const moteSchema = z.strictObject({
  node: noted(nodeIds, "Which motes"),
  firmware: noted(z.string().min(1).optional(), "Their own module, in the same role as the others", { isPath: true }),
  app: noted(
    z.enum(["beacon", "saturate"]).optional(),
    "Another app: they become background, with no tasks and no part in the yield",
  ),
  channel: noted(channel.optional(), "Their channel"),
  power: noted(powerDbm.optional(), "Their transmit power, in dBm"),
  battery: noted(batteryMah.optional(), "Their battery, in mAh"),
  drift_ppm: noted(real(-1000, 1000, "ppm").optional(), "Their crystals' drift"),
  utc_error_s: noted(
    real(0, 1, "s").optional(),
    "Gives them a UTC receiver with this standard deviation, for cristian and ntp",
  ),
});

export const scenarioSchema = z.strictObject({
  version: noted(z.literal(1).default(1), "The version of this file format"),
  app: noted(z.enum(["collect", "beacon", "saturate", "sync"]).default("collect"), "What the motes run", {
    flag: "name",
  }),
  scheduler: noted(z.enum(SCHEDULERS).optional(), "Who picks the slots", {
    flag: "name",
    otherwise: "sat; sag for walks",
    ...SLOT_MAC,
  }),
  nodes: noted(whole(2, LIMITS.nodes).optional(), "Size of a generated network, sink included", {
    flag: "count",
    otherwise: "30",
  }),
  packets: noted(whole(1, 1_000_000).default(100), "Data rate R: packets per task", { flag: "count", ...TASKS }),
  deadline: noted(
    whole(1, LIMITS.deadlineSlots, "slots").default(100),
    "Deadline D, in slots; with steady traffic, the least length of a round",
    { flag: "slots", usedBy: ["tasks", "mac slot"] },
  ),
  buffer: noted(whole(0, 3000).default(100), "Relay buffer B, in packets", { flag: "packets", ...COLLECT }),
  seed: noted(whole(0, Number.MAX_SAFE_INTEGER).default(1), "Decides everything random", { flag: "number" }),

  topology: noted(z.string().min(1).optional(), "A file of positions, links or movement", {
    flag: "file",
    isPath: true,
    otherwise: "generated",
  }),
  format: noted(z.enum(FORMATS).optional(), "The topology file's format", {
    flag: "name",
    otherwise: "told by content",
  }),
  sink: noted(nodeId.optional(), "The sink's id", { flag: "id", otherwise: "the lowest id" }),
  sinks: noted(z.array(nodeId).min(1).optional(), "Several sinks; each node sends to the nearest", {
    flag: "ids",
    takes: "a list of ids",
  }),
  area: noted(real(0.01, 1e7, "m").optional(), "Side of a generated field, in metres", {
    flag: "metres",
    otherwise: "100",
  }),
  spacing: noted(
    real(0.01, 1e5, "m").optional(),
    "Instead of area: side = spacing × √nodes; on a grid or line, the step",
    {
      flag: "metres",
    },
  ),
  layout: z
    .strictObject({
      shape: noted(z.enum(SHAPES).default("random"), "How generated nodes are placed"),
      columns: noted(whole(1, LIMITS.nodes).optional(), "Width of a grid", { otherwise: "square" }),
      clusters: noted(whole(1, LIMITS.nodes).optional(), "Number of clusters", { otherwise: "√nodes / 2" }),
      connected: noted(z.boolean().default(true), "Redraw a random layout until every node has a path to the sink"),
    })
    .prefault({}),
  links: z
    .strictObject({
      exponent: noted(real(1, 10).default(3), "Path-loss exponent n"),
      reference_loss_db: noted(real(0, 200, "dB").default(55), "Path loss PL0 at the reference distance"),
      reference_m: noted(
        real(0.001, 1000, "m").default(1),
        "The reference distance; nearer nodes count as this far apart",
      ),
      shadowing_db: noted(real(0, 30, "dB").default(3), "Standard deviation of each pair's shadowing"),
      floor_variance: noted(real(0, 100).default(0), "S11: variance of a node's noise floor, in dB²"),
      covariance: noted(real(-100, 100).default(0), "S12: covariance of its noise floor and output power"),
      power_variance: noted(real(0, 100).default(0), "S22: variance of its output power"),
      range_m: noted(real(0.001, 1e9, "m").optional(), "No links between nodes farther apart than this"),
      cutoff_db: noted(real(0, 100, "dB").default(15), "Links this far under the receiver's noise floor are dropped"),
    })
    .prefault({}),

  radio: noted(z.enum(PROFILE_NAMES).default("tossim"), "Radio profile", { flag: "name" }),
  noise: noted(
    z.union([real(-130, 0), noiseFile]).optional(),
    "A constant in dBm, a trace file, or bursty for our own trace",
    {
      flag: "dBm|file",
      isPath: true,
      bundled: ["bursty"],
      otherwise: "the file's floors, or -105",
      takes: "a number from -130 to 0, in dBm, a file name, or bursty",
      unit: "dBm",
    },
  ),
  channel: noted(channel.optional(), "802.15.4 channel", {
    flag: "number",
    otherwise: "26, or the highest that the topology file measures",
  }),
  power: noted(powerDbm.default(0), "Transmit power, in dBm", { flag: "dBm" }),
  payload: noted(whole(7, 116, "B").default(28), "Bytes of MAC payload, our network header included", {
    flag: "bytes",
  }),
  csma: z
    .strictObject({
      retries: noted(whole(0, 65_535).optional(), "Tries after the first, before a packet is dropped", {
        otherwise: "3; 30 for steady traffic; 0 for saturate",
      }),
      cca_dbm: noted(whole(-130, 20, "dBm").optional(), "The channel is clear below this", {
        otherwise: "-72; -75 for ieee802154",
      }),
    })
    .prefault({}),

  traffic: noted(
    z.enum(["tree", "walk", "periodic", "poisson"]).default("tree"),
    "A task per node, to the sink or along a random walk; or steady readings to the sink",
    {
      flag: "name",
      ...COLLECT,
    },
  ),
  interval: noted(real(0.001, LIMITS.runSeconds, "s").default(60), "Mean seconds between one node's readings", {
    flag: "seconds",
    ...STEADY,
  }),
  drain: noted(real(0, LIMITS.runSeconds, "s").optional(), "Seconds that the last readings get to arrive", {
    flag: "seconds",
    otherwise: "at least 3 rounds under mac slot, else at least 60",
    ...STEADY,
  }),
  rounds: noted(whole(1, 1e8).default(1), "How many times the tasks repeat, one deadline after another", {
    flag: "count",
    ...TASKS,
  }),
  walk_hops: noted(whole(1, 100).default(4), "Length of a random walk", TASKS),
  hop_limit: noted(
    whole(0, LIMITS.deadlineSlots, "slots").optional(),
    "P: the most slots that a relay may hold a task",
    {
      otherwise: "the deadline",
      ...SLOT_MAC,
    },
  ),
  delivery_floor: noted(
    real(0, 1, "share").default(0.99),
    "The chance of delivery that dsf must reach before it saves time",
    SLOT_MAC,
  ),
  solver_limit_s: noted(
    real(0.01, 86_400, "s").default(DEFAULT_TIME_LIMIT_S),
    "How long optimal, or your own planner, may take over each plan",
    SLOT_MAC,
  ),
  setup: noted(z.enum(["preloaded", "air"]).default("preloaded"), "How motes get their routes and plan", {
    flag: "name",
    ...COLLECT,
  }),
  mac: noted(z.enum(["slot", "csma", "lpl", "ri"]).default("slot"), "The MAC", { flag: "name", ...COLLECT }),
  wake: noted(real(0.001, 1000, "s").optional(), "Seconds between a receiver's wake-ups", {
    flag: "seconds",
    otherwise: "period × slot; the best for the load under lpl and ri",
    usedBy: ["mac slot", "mac lpl", "mac ri"],
  }),
  wake_dbm: noted(whole(-130, 20, "dBm").optional(), "A waking mote takes this much power for a frame", {
    otherwise: "just under the weakest usable frame",
    usedBy: ["mac lpl", "mac ri"],
  }),
  phase_lock: noted(z.boolean().default(false), "A sender learns when its next hop wakes, and strobes only then", {
    usedBy: ["mac lpl"],
  }),
  early_sleep: noted(z.boolean().optional(), "A receiver sleeps early in an idle slot; under tdma it always does", {
    otherwise: "true for steady traffic",
    ...SLOT_MAC,
  }),
  sinks_listen: noted(
    z.boolean().default(true),
    "Sinks, being on the mains, never sleep under lpl and ri, and never sleep early",
    { usedBy: ["mac slot", "mac lpl", "mac ri"] },
  ),
  period: noted(whole(1, LIMITS.periodSlots, "slots").optional(), "Slots per period; a node listens in one", {
    flag: "slots",
    otherwise: "20; fewer for a short wake",
    ...SLOTS,
  }),
  slot: noted(real(0.001, 2000, "s").optional(), "Seconds per slot", {
    flag: "seconds",
    otherwise: "2, or wake / period",
    ...SLOTS,
  }),
  guard_s: noted(real(0, 1000, "s").optional(), "Senders keep this far from both ends of a slot", {
    otherwise: "a 4,000th of the period, or a 40,000th over the air, and at least 0.01; more where clocks part further",
    ...SLOT_MAC,
  }),
  sync: noted(
    z.enum(["pulse", "ftsp", "cristian", "berkeley", "ntp", "average", "none"]).optional(),
    "Clock synchronisation",
    { flag: "name", otherwise: "pulse; none for a preloaded MAC without slots", usedBy: ["collect", "sync"] },
  ),
  sync_interval_s: noted(
    real(0.01, 86_400, "s").default(30),
    "Between sync pulses; under the duty cycle, rounded up to whole periods",
    SYNCED,
  ),
  sync_tolerance_s: noted(
    real(1e-4, 100, "s").default(0.1),
    "berkeley, ntp and average take a clock that is further off for faulty",
    SYNCED,
  ),
  sync_target_us: noted(
    real(0.1, 1e9, "us").default(1000),
    "Clocks have converged once all stay this close to the reference",
    { usedBy: ["sync"] },
  ),
  ntp: z
    .strictObject({
      mode: noted(
        z.enum(["request", "multicast", "symmetric"]).default("request"),
        "Ask lower strata; only listen to them; or ask equal strata too",
        SYNCED,
      ),
      key: noted(
        z
          .string()
          .regex(/^[0-9a-fA-F]{32}$/)
          .optional(),
        "Refuse time that was not sent with this key",
        { takes: "32 hex digits, in quotes", ...SYNCED },
      ),
    })
    .prefault({}),
  clock: z
    .strictObject({
      tick_hz: noted(z.literal([1_000_000, 32_768]).default(1_000_000), "The counter's rate", { unit: "Hz" }),
      drift_ppm: noted(real(0, 1000, "ppm").default(40), "Each crystal's drift is uniform within this, either way"),
      wander_ppm: noted(real(0, 100, "ppm").default(0), "How far the drift swings over time, as with temperature"),
      wander_period_s: noted(real(1, 1e8, "s").default(86_400), "The period of that swing"),
      offset_s: noted(real(0, 100, "s").default(0.01), "At boot each clock is off by up to this, either way", {
        usedBy: ["sync"],
      }),
      jitter_us: noted(real(0, 1000, "us").default(0.5), "Standard deviation of a received frame's timestamp"),
    })
    .prefault({}),

  hardware: noted(z.enum(HARDWARE_NAMES).default("cc2420"), "The table of currents", { flag: "name" }),
  battery: noted(batteryMah.default(2500), "Each battery, in mAh; sinks are on the mains", { flag: "mAh" }),
  energy: z
    .strictObject({
      volts: noted(real(0.1, 100, "V").optional(), "Supply voltage", FROM_HARDWARE),
      send_ma: noted(milliamps, "Radio sending, at any power", FROM_HARDWARE),
      listen_ma: noted(milliamps, "Radio listening", FROM_HARDWARE),
      idle_ma: noted(milliamps, "Radio waking up", FROM_HARDWARE),
      sleep_ma: noted(milliamps, "Radio asleep", FROM_HARDWARE),
      processor_idle_ma: noted(milliamps, "Processor, while the radio is awake", FROM_HARDWARE),
      processor_sleep_ma: noted(milliamps, "Processor, while the radio sleeps", FROM_HARDWARE),
      processor_active_ma: noted(real(0, 1000, "mA").default(3.3), "Processor, on top, while it works", TIMED),
    })
    .prefault({}),

  motes: noted(z.array(moteSchema).default([]), "Motes that differ from the rest"),
  events: noted(z.array(eventSchema).default([]), "Crashes, link changes, jammers and movement"),
  move_step_s: noted(real(0.01, 1e6, "s").default(1), "How often the links of moving nodes are worked out again"),

  duration: noted(real(1e-6, LIMITS.runSeconds, "s").optional(), "Simulated seconds, where there is no deadline", {
    flag: "seconds",
    otherwise: "60; 14400 for sync; 3600 or 10 intervals for steady traffic",
    usedBy: ["beacon", "saturate", "sync", "steady traffic"],
  }),
  firmware: noted(z.string().min(1).optional(), "Your own module, run in place of the app's", {
    flag: "file",
    isPath: true,
  }),
  own: z.record(z.string(), z.int32()).default({}),
  planner: noted(z.string().min(1).optional(), "Your own planner module", {
    flag: "file",
    isPath: true,
    usedBy: ["preloaded scheduler own"],
  }),
  processor: noted(
    z.enum(["instant", ...RUNTIMES]).default("instant"),
    "Under which runtime a handler's work takes time and energy",
    { flag: "name" },
  ),
  processor_mips: noted(
    real(0.1, 1e6).default(43),
    "Millions of Cortex-M instructions a second: 64 MHz at 1.5 cycles each",
    TIMED,
  ),
  engine: noted(z.enum(["shared", "isolated"]).default("shared"), "Isolated runs the untouched module, once per mote", {
    flag: "name",
  }),
});

type OrWithUnit<Value> = Value extends number
  ? Value | `${number}${string}`
  : Value extends object
    ? { [Key in keyof Value]: OrWithUnit<Value[Key]> }
    : Value;

/** A scenario as the user gives it: every key is optional, and a number may be text with a unit, such as "5min". */
export type ScenarioSettings = OrWithUnit<z.input<typeof scenarioSchema>>;
