// Cooja's radio media, with the defaults of its source.

import { quote, withCommas } from "../../kernel/errors.js";
import { EVERY_CHANNEL, FIRST_CHANNEL, isChannel, LAST_CHANNEL, type Medium } from "../layout.js";
import { LinkList } from "../link-table.js";
import { Values } from "./cooja-values.js";
import {
  type ChannelLink,
  fixedLinks,
  LOWEST_FLOOR_DBM,
  logisticMedium,
  losslessGainDb,
  quietFloorsDbm,
  weakestDbOf,
} from "./measured.js";
import { idKey } from "./node-ids.js";
import type { Source } from "./source.js";
import { childrenOf, type Element } from "./xml.js";

type MediumReader = (values: Values, source: Source, labels: readonly string[]) => Medium;

function unitDisk(values: Values, isLossConstant: boolean): Medium {
  return {
    unitDisk: {
      rangeM: values.number("transmitting_range", 1e-6, 1e9, 50),
      interferenceM: values.number("interference_range", 0, 1e9, 100),
      // Older files have one ratio, which Cooja takes for the sender's.
      sendSuccess: values.number("success_ratio_tx", 0, 1, values.number("success_ratio", 0, 1, 1)),
      receiveSuccess: values.number("success_ratio_rx", 0, 1, 1),
      isLossConstant,
    },
  };
}

const logisticLoss: MediumReader = (values, source, labels) => {
  const model = {
    rangeM: values.number("transmitting_range", 1e-6, 1e9, 20),
    sendSuccess: values.number("success_ratio_tx", 0, 1, 1),
    edgeDbm: values.number("rx_sensitivity", LOWEST_FLOOR_DBM, 0, -100),
    halfDbm: values.number("rssi_inflection_point", LOWEST_FLOOR_DBM, 0, -92),
    exponent: values.number("path_loss_exponent", 0, 10, 3),
    sigmaDb: values.number("awgn_sigma", 0, 30, 3),
  };
  for (const bound of ["min", "max"]) values.text(`time_variation_${bound}_pl_db`);
  if (values.text("enable_time_variation")?.toLowerCase() === "true")
    source.warn("its path losses drift over time, which is left out: each keeps the value that it starts with");
  return logisticMedium(model, labels.length);
};

const directedGraph: MediumReader = (values, source, labels) => {
  const addressByKey = new Map(labels.map((label, address) => [idKey(label), address]));
  let delayedCount = 0;
  const linkOf = (element: Element): ChannelLink => {
    const edge = new Values(source, element);
    if (edge.text("src") !== undefined)
      throw source.error(
        element.line,
        "this edge names its motes in Cooja's oldest way: open the file in Cooja and save it again",
      );
    const [from, to] = ["source", "radio"].map((end) => {
      const address = addressByKey.get(idKey(edge.text(end) ?? ""));
      if (address !== undefined) return address;
      throw source.error(element.line, `this edge's ${end} is ${quote(edge.text(end) ?? "")}, which is no mote's id`);
    });
    if (edge.number("delay", 0, 1e18, 0) > 0) delayedCount++;
    const channel = edge.number("channel", -1, LAST_CHANNEL, -1);
    if (channel !== -1 && !isChannel(channel))
      throw source.error(
        element.line,
        `channel is ${channel}; it must be from ${FIRST_CHANNEL} to ${LAST_CHANNEL}, or -1 for all`,
      );
    return {
      from,
      to,
      channel: channel === -1 ? EVERY_CHANNEL : channel,
      gainDb: losslessGainDb(edge.number("signal", -1000, 1000, -10)),
      delivery: edge.number("ratio", 0, 1, 1),
    };
  };
  values.text("edge");
  const links = childrenOf(values.element, "edge")
    .map(linkOf)
    .filter(({ from, to }) => from !== to);
  if (delayedCount > 0) source.warn(`${withCommas(delayedCount)} of its edges have a delay, which is left out`);
  return {
    ...fixedLinks(() => links, new Set(links.map(({ channel }) => channel))),
    noiseFloorDbm: quietFloorsDbm(labels.length, weakestDbOf(links)),
  };
};

const MEDIA = new Map<string, MediumReader>([
  ["udgm", (values) => unitDisk(values, false)],
  ["udgmconstantloss", (values) => unitDisk(values, true)],
  ["logisticloss", logisticLoss],
  ["directedgraphmedium", directedGraph],
  ["silentradiomedium", () => ({ links: new LinkList() })],
]);

export function classOf({ text }: Element): string {
  return text.slice(text.lastIndexOf(".") + 1);
}

export function readMedium(source: Source, element: Element | undefined, labels: readonly string[]): Medium {
  const name = element === undefined ? "" : classOf(element);
  const values = element && new Values(source, element);
  const isDisk = /^udgm/i.test(name) || (name === "" && values?.text("transmitting_range") !== undefined);
  const known = MEDIA.get(name.toLowerCase());
  const reader = known ?? (isDisk ? MEDIA.get("udgm") : undefined);
  if (values === undefined || reader === undefined) {
    source.warn(
      `${name === "" ? "it names no radio medium" : `its radio medium, ${quote(name)}, is left out`}, so the links come from our path-loss model`,
    );
    return {};
  }
  if (known === undefined && name !== "")
    source.warn(`its radio medium, ${quote(name)}, is not Cooja's own, and is read as UDGM`);
  const medium = reader(values, source, labels);
  source.warnLeftOut("settings of its radio medium", values.unasked());
  return medium;
}
