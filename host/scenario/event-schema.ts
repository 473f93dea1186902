import * as z from "zod";
import { LIMITS } from "../kernel/limits.js";
import { channel, nodeId, nodeIds, noted, real } from "./schema-parts.js";

const seconds = real(0, LIMITS.runSeconds, "s");
const speed = real(1e-6, 1000, "m/s");
const point = z
  .array(real(-1e9, 1e9, "m"))
  .min(2)
  .max(3)
  .meta({ takes: "[x, y] or [x, y, z], in metres" });

/** For each type: the fields that it needs, then those that it may have, beside `at`. */
export const EVENT_FIELDS = {
  crash: [["node"], ["until"]],
  reboot: [["node"], []],
  boot: [["node"], []],
  link: [
    ["from", "to", "gain_db"],
    ["one_way", "until"],
  ],
  cut: [
    ["from", "to"],
    ["one_way", "until"],
  ],
  jam: [["dbm"], ["node", "position", "channel", "on_s", "off_s", "until"]],
  move: [
    ["node", "waypoints"],
    ["speed", "pause_s"],
  ],
  random_waypoint: [["speed"], ["node", "pause_s", "until"]],
} satisfies Record<string, [string[], string[]]>;

export const eventSchema = z.strictObject({
  type: noted(z.enum(Object.keys(EVENT_FIELDS) as (keyof typeof EVENT_FIELDS)[]), "What happens"),
  at: noted(seconds.default(0), "When, in simulated seconds"),
  until: noted(seconds.optional(), "When it ends"),
  node: noted(nodeIds.optional(), "To whom"),
  from: noted(nodeId.optional(), "One end of the link"),
  to: noted(nodeId.optional(), "The other end"),
  gain_db: noted(real(-300, 0, "dB").optional(), "The link's new gain"),
  one_way: noted(z.boolean().optional(), "Leave the way back as it is"),
  dbm: noted(real(-130, 30, "dBm").optional(), "The jammer's power: as received, or as sent if it has a position"),
  position: noted(point.optional(), "Where the jammer stands, in metres"),
  channel: noted(channel.optional(), "The one channel that it jams"),
  on_s: noted(real(0.001, LIMITS.runSeconds, "s").optional(), "A pulsed jammer's time on"),
  off_s: noted(real(0.001, LIMITS.runSeconds, "s").optional(), "And its time off"),
  waypoints: noted(z.array(point).min(1).optional(), "Where to go, in turn", {
    takes: "a list of [x, y] or [x, y, z], in metres",
  }),
  speed: noted(z.union([speed, z.array(speed).length(2)]).optional(), "Metres a second", {
    takes: "a number above 0, or [slowest, fastest], in metres a second",
    unit: "m/s",
  }),
  pause_s: noted(seconds.optional(), "The rest at each waypoint"),
});

export type TimedEvent = z.output<typeof eventSchema>;

/** What is wrong with an event whose fields each have the right type, if anything. */
export function complaintAbout(event: TimedEvent): string | undefined {
  const [needed, allowed]: string[][] = EVENT_FIELDS[event.type];
  const given = Object.entries(event).flatMap(([name, value]) =>
    value === undefined || name === "type" || name === "at" ? [] : name,
  );
  const missing = needed.find((name) => !given.includes(name));
  if (missing !== undefined) return `a ${event.type} event needs ${missing}`;
  const stray = given.find((name) => !needed.includes(name) && !allowed.includes(name));
  if (stray !== undefined)
    return `a ${event.type} event has no ${stray}; it takes at, ${[...needed, ...allowed].join(", ")}`;
  if (event.until !== undefined && event.until <= event.at) return "until must be later than at";
  if ((event.on_s === undefined) !== (event.off_s === undefined)) return "on_s and off_s go together";
  if (Array.isArray(event.speed) && event.speed[0] > event.speed[1]) return "speed must be [slowest, fastest]";
  return undefined;
}
