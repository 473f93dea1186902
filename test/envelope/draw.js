// Seeded random scenarios inside the envelope: good links, 30 retries, a light load, and faults that heal.

import { Random } from "../../dist/host/kernel/random.js";

const SCHEDULERS = ["bst", "sat", "sag", "search", "optimal", "dsf", "ddf", "tdma", "tdma", "tdma"];
const SYNCS = ["pulse", "pulse", "pulse", "ftsp", "cristian", "berkeley", "ntp", "average", "none"];
/** One acknowledged frame, with its mean back-off. */
const SEND_S = 0.00715;
const BUFFER_PACKETS = 100;
const USUAL_PERIOD_S = 40;
const WALK_HOPS = 4;

class Dice extends Random {
  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Small values are as likely as large ones, and a tenth of the draws is the largest. */
  size(least, most) {
    return this.below(10) === 0 ? most : Math.round(least * (most / least) ** this.unit());
  }
}

/** `hops` is at least the network's depth. A star's leaves cannot hear each other. */
function drawNetwork(dice, { mac, wake }) {
  const shape = dice.pick(["line", "line", "star", "clique", "grid", "field", "field"]);
  // Each wake-up takes time to simulate, so few networks that wake often are large.
  const isSmall = (["lpl", "ri"].includes(mac) || wake < 1) && dice.below(12) > 0;
  const nodes = dice.size(2, isSmall ? 20 : shape === "line" ? 101 : 300);
  const even = { spacing: 20, links: { shadowing_db: 0 } };
  const side = Math.ceil(Math.sqrt(nodes));
  // In some networks the sink is not the lowest address, which is the root of the time.
  const sink = dice.below(4) === 0 ? dice.below(nodes) : 0;
  const { hops, ...place } = {
    line: { hops: nodes - 1, nodes, ...even, layout: { shape } },
    star: { hops: sink === 0 ? 1 : 2 },
    clique: { hops: 1, nodes, area: 15 },
    grid: { hops: 2 * side, nodes, ...even, layout: { shape } },
    field: { hops: side, nodes, spacing: 14 },
  }[shape];
  return { shape, nodes, hops, settings: { ...place, sink } };
}

function drawMac(dice) {
  const mac = dice.pick(["slot", "slot", "slot", "slot", "csma", "lpl", "ri"]);
  const wakes = { slot: [0.1, 0.5, 2, 10, 200], csma: [], lpl: [0.125, 0.5], ri: [0.25, 1] }[mac];
  const wake = dice.below(2) === 0 ? dice.pick(wakes) : undefined;
  return { mac, wake, phase_lock: mac === "lpl" ? dice.below(2) === 0 : undefined };
}

function drawStack(dice, { mac, ...waking }, nodes) {
  const setup = dice.pick(["preloaded", "air"]);
  const isAir = setup === "air";
  const sync = !isAir && mac !== "slot" && dice.below(2) === 0 ? "none" : dice.pick(isAir ? SYNCS.slice(0, -1) : SYNCS);
  let scheduler = mac === "slot" ? dice.pick(SCHEDULERS) : undefined;
  if (scheduler === "optimal" && (isAir || nodes > 30)) scheduler = "search";
  const radio = dice.pick(["tossim", "tossim", "ieee802154"]);
  return { mac, ...waking, setup, sync, scheduler, radio, clock: { tick_hz: dice.pick([1e6, 1e6, 32_768]) } };
}

/** Packets a second into the sink. On the way there, three hops in a row share the air. */
function capacityPps({ mac, wake }, hops) {
  if (mac === "csma") return 1 / SEND_S / 3;
  if (mac !== "slot") return 1 / (wake ?? 0.1) / 3;
  const periodS = wake ?? USUAL_PERIOD_S;
  const slots = Math.min(20, Math.round(periodS / 0.1));
  // Guards and beacons take up to half of a slot.
  const frames = periodS / slots / 2 / SEND_S / Math.max(1, 3 / slots);
  return Math.min(frames, hops > 1 ? BUFFER_PACKETS : frames) / periodS;
}

function drawFault(dice, nodes, sink, spanS) {
  const some = () => [...new Set(Array.from({ length: dice.size(1, Math.ceil(nodes / 2)) }, () => dice.below(nodes)))];
  const node = dice.pick([some(), some(), dice.below(nodes), sink, [...Array(nodes).keys()]]);
  // Half of them strike while the network is starting.
  const at = dice.pick([0, dice.below(60), dice.below(spanS), dice.below(spanS)]);
  const until = at + dice.size(1, spanS);
  const from = dice.below(nodes - 1);
  return dice.pick([
    { type: "jam", dbm: -40, at, until },
    { type: "jam", dbm: -40, node, at, until },
    { type: "crash", node, at, until },
    { type: "reboot", node, at },
    { type: "boot", node, at: until },
    { type: "cut", from, to: from + 1, at, until },
  ]);
}

/** How long a network may take to mend itself. Under a duty cycle, news takes up to a period for each hop. */
function recoveryS({ mac, setup, sync }, periodS, hops, outageS) {
  if (mac !== "slot" && sync === "none") return 60;
  const beatS = Math.max(periodS, 30);
  return outageS / 4 + (setup === "air" ? 600 + 64 * periodS : 0) + (12 + 4 * hops) * beatS;
}

function drawTraffic(dice, stack, { nodes, hops }, periodS, judgedFromS) {
  const share = dice.pick([0.1, 0.1, nodes > 30 ? 0.1 : 0.02]);
  const sourcesPps = share * capacityPps(stack, hops);
  if (dice.below(5) > 0) {
    // A long recovery gets fewer readings, so that the run stays short.
    const interval = Math.ceil(Math.max((nodes - 1) / sourcesPps, judgedFromS / 40, 5));
    const duration = Math.ceil(judgedFromS + dice.size(2, nodes > 50 ? 6 : 120) * interval);
    return { traffic: dice.pick(["periodic", "poisson"]), interval, duration };
  }
  const traffic = ["sat", "dsf", "ddf"].includes(stack.scheduler) ? "tree" : dice.pick(["tree", "walk"]);
  const slots = stack.mac === "slot" ? Math.min(20, Math.round(periodS / 0.1)) : 20;
  // Without slots, the hops of all walks in a clique share the air.
  const packets = (nodes - 1) * (traffic === "walk" && stack.mac !== "slot" ? WALK_HOPS : 1);
  const periods = Math.ceil(Math.max(packets / sourcesPps / periodS, 2 * Math.max(hops, WALK_HOPS) + 10));
  // All of a round's packets are ready at once, so a relay needs room for them all.
  const buffer = Math.max(BUFFER_PACKETS, nodes);
  const rounds = Math.ceil(judgedFromS / (periods * periodS)) + 2;
  return { traffic, packets: 1, deadline: periods * slots, rounds, buffer };
}

/** `judgedFromS` counts from boot. A star has no `topology` yet: its hub is node 0. */
export function drawCase(seed) {
  const dice = new Dice(seed, "envelope");
  const mac = drawMac(dice);
  const network = drawNetwork(dice, mac);
  const stack = drawStack(dice, mac, network.nodes);
  const periodS = (stack.mac === "slot" && stack.wake) || USUAL_PERIOD_S;
  const events = Array.from({ length: dice.pick([0, 1, 1, 2, 3]) }, () =>
    drawFault(dice, network.nodes, network.settings.sink, Math.max(600, 45 * periodS)),
  );
  const healedS = Math.max(0, ...events.map(({ at, until }) => until ?? at));
  const judgedFromS = events.length === 0 ? 0 : healedS + recoveryS(stack, periodS, network.hops, healedS);
  const traffic = drawTraffic(dice, stack, network, periodS, judgedFromS);
  const settings = { ...network.settings, ...stack, ...traffic, csma: { retries: 30 }, events, seed };
  return { ...network, settings, judgedFromS };
}
