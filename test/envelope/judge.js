// Runs one case of the envelope, and counts its packets from the firmware's own trace, apart from the ledger.

import { TraceEvent } from "../../dist/firmware/abi/interface.js";
import { LocalResources } from "../../dist/host/experiment/local-resources.js";
import { InputError } from "../../dist/host/kernel/errors.js";
import { resolveScenario } from "../../dist/host/scenario/scenario.js";
import { NetworkBuilder } from "../../dist/host/scenario/scripting/network-builder.js";
import { flatten } from "../../dist/host/scenario/settings.js";
import { createWorld, runToEnd } from "../../dist/host/scenario/world.js";

export function worldFor({ shape, nodes, settings }, resources = new LocalResources()) {
  if (shape !== "star") return createWorld(resolveScenario(flatten(settings)), resources);
  const star = new NetworkBuilder();
  for (let leaf = 1; leaf < nodes; leaf++) star.connect(0, leaf, -70 - (leaf % 20));
  resources.layout = async () => star.build().layout;
  return createWorld(resolveScenario(flatten({ ...settings, topology: "star" })), resources);
}

/** The sources that delivered under 99% of what was due from `judgedFromS` on, as [node, lost, due]. */
export function shortfallsOf(world, judgedFromS) {
  const { offer, span } = world.workload;
  const arrived = world.network.labels.map(() => new Set());
  world.trace.firmware.subscribe((node, event, origin, number) => {
    const isOnTime = () => offer.rounds === undefined || offer.rounds.ageS(number, node) <= offer.rounds.deadlineS;
    if (event === TraceEvent.PacketDelivered && isOnTime()) arrived[origin].add(number);
  });
  runToEnd(world);
  return world.network.sources.flatMap((node) => {
    const numbers = [...Array(offer.sources.packetsOf(node)).keys()];
    const due = numbers.filter((number) => span.startNs / 1e9 + offer.dueS(node, number) >= judgedFromS);
    const lost = due.filter((number) => !arrived[node].has(number)).length;
    return lost > 0.01 * due.length ? [[node, lost, due.length]] : [];
  });
}

/** The only things that cannot work, each with what its refusal must say. */
const REFUSALS = [
  [({ settings }) => settings.mac === "slot" && settings.sync === "none", /^sync none .* choose a sync protocol/],
  [({ settings, hops }) => settings.sync === "ftsp" && hops > 15, /^sync ftsp .* use sync pulse/],
  [({ settings, nodes }) => settings.mac === "lpl" && nodes * settings.wake > 20, /^wake .* Set wake to/],
];

const PACKETS_TO_BE_SURE = 300;

function lengthened({ settings, ...drawn }) {
  const { rounds, duration, interval } = settings;
  const longer =
    rounds === undefined
      ? { duration: duration + PACKETS_TO_BE_SURE * interval }
      : { rounds: rounds + PACKETS_TO_BE_SURE };
  return { ...drawn, settings: { ...settings, ...longer }, isLengthened: true };
}

/** `fault` says what is wrong, if anything is. */
export async function judge(drawn, resources) {
  let world;
  try {
    world = await worldFor(drawn, resources);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const isRight = REFUSALS.some(([applies, message]) => applies(drawn) && message.test(error.message));
    return { refusal: error.message, fault: isRight ? undefined : `refused: ${error.message}` };
  }
  const shortfalls = shortfallsOf(world, drawn.judgedFromS);
  // An IEEE 802.15.4 ack names no sender, so now and then a mote takes another's for its own. One packet lost of a
  // few says nothing of 99%, and a longer run must tell.
  const isUndecided = shortfalls.length > 0 && shortfalls.every(([, lost]) => lost === 1);
  if (isUndecided && drawn.settings.radio === "ieee802154" && !drawn.isLengthened)
    return judge(lengthened(drawn), resources);
  const named = shortfalls.slice(0, 5).map(([node, lost, due]) => `node ${node} lost ${lost} of ${due}`);
  return { world, fault: named.length === 0 ? undefined : `${shortfalls.length} sources short: ${named.join(", ")}` };
}
