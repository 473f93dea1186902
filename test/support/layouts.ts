import { LocalResources } from "../../host/experiment/local-resources.js";
import { createNetwork } from "../../host/scenario/network.js";
import { resolveScenario } from "../../host/scenario/scenario.js";
import { flatten } from "../../host/scenario/settings.js";
import { fileWith } from "./files.js";

export const at = (x, y, z = 0) => ({ x, y, z });

const rowsOf = (list) =>
  Array.from({ length: list.count }, (_, link) => [
    list.from[link],
    list.to[link],
    list.gainDb[link],
    list.delivery[link],
  ]);

/** What the reader makes of a file with that content, as plain values. Warnings are joined, without the file's name. */
export async function readFile(content, format) {
  const path = fileWith(content);
  const { links, trace, noiseFloorDbm, place, warnings, ...rest } = await new LocalResources().layout(path, format);
  return {
    ...rest,
    links: links && rowsOf(links),
    firstLinks: trace && [...trace.firstLinks].map(([channel, list]) => [channel, rowsOf(list)]),
    updates: trace?.updates,
    floors: noiseFloorDbm && [...noiseFloorDbm],
    warnings: warnings?.join("\n").replaceAll(`${path}: `, ""),
  };
}

export const networkOf = (content, settings = {}) =>
  createNetwork(resolveScenario(flatten({ topology: fileWith(content), ...settings })), new LocalResources());

/** The links of a run on that file, as { "a>b": [gain in dB, delivery] }. */
export async function linksIn(content, settings) {
  const { links, labels } = await networkOf(content, settings);
  const found = {};
  for (const [from, label] of labels.entries()) {
    for (let link = links.start[from]; link < links.end[from]; link++) {
      const values = [10 * Math.log10(links.gain[link]), links.delivery[link]];
      found[`${label}>${labels[links.target[link]]}`] = values.map((value) => Number(value.toFixed(4)));
    }
  }
  return found;
}
