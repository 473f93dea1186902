// Cooja's .csc files: the motes, the radio medium and the Mobility plugin. Nothing in them is ever run.

import { InputError, quote, withCommas } from "../../kernel/errors.js";
import type { Layout, Position } from "../layout.js";
import { bareHeaderOf } from "./columns.js";
import { classOf, readMedium } from "./cooja-media.js";
import { Values } from "./cooja-values.js";
import { findHeader, hasColumns } from "./header.js";
import { lastTimeS, playedAsInCooja } from "./moves.js";
import { NodeIds } from "./node-ids.js";
import { FARTHEST_M, readMoves } from "./positions.js";
import { Source } from "./source.js";
import { childrenOf, descendantsOf, type Element, looksLikeXml, readXml } from "./xml.js";

// What a script calls to change the network, as opposed to watching it.
const CHANGES_NETWORK = /\b(?:setCoordinates|removeMote|addMote|getRadioMedium)\b/;
// Cooja's own plugins only watch, apart from Mobility and the scripts. Another, such as RealSim, may set links.
const ONLY_WATCHES = /^(?:(?:org\.contikios|se\.sics)\.cooja\..*|PowerTracker|SerialSocket\w+|)$/;

export const recognises = looksLikeXml;

/** Cooja's own folders mean nothing here, so a file in one of them is looked for beside the simulation. */
async function openMoves(source: Source, { text, line }: Element): Promise<Source> {
  const path = text.replaceAll("\\", "/").replace(/^\[CONFIG_DIR\]\/?/, "");
  const name = path.slice(path.lastIndexOf("/") + 1);
  const open = (candidate: string): Promise<Source | InputError> =>
    source
      .beside(candidate, "mobility")
      .catch((error) => (error instanceof InputError ? error : Promise.reject(error)));
  const named = await open(path);
  if (named instanceof Source) return named;
  const beside = await open(name);
  if (!(beside instanceof Source))
    throw source.error(line, `its Mobility plugin needs ${quote(name)} beside it: ${named.message}`);
  source.warn(`its Mobility plugin names ${quote(text)}, for which ${beside.fileName} is read`);
  return beside;
}

/** The plugin's file counts motes in the order of the simulation, from 0, whatever their ids. */
async function readMovement(
  source: Source,
  file: Element,
  positions: readonly Position[],
  addressOf: Uint16Array,
): Promise<Partial<Layout>> {
  const moves = await openMoves(source, file);
  const header = findHeader(moves.table) ?? bareHeaderOf(moves, "mobility");
  if (!hasColumns(header, "id", "time", "x", "y"))
    throw moves.error(header.row.line, "the Mobility plugin needs the columns node, time, x and y");
  const all = readMoves(moves, header);
  const known = all.filter(({ node }) => addressOf[node] !== undefined);
  if (known.length < all.length)
    moves.warn(
      `${withCommas(all.length - known.length)} of its rows are left out, as in Cooja: they are for no mote from 0 to ${positions.length - 1}`,
    );
  const placed = known.map(({ node, timeS, position: { x, y } }) => ({
    node: addressOf[node],
    timeS,
    position: { x, y, z: positions[addressOf[node]].z },
  }));
  return playedAsInCooja(moves, placed, positions, lastTimeS(all));
}

function warnOfWhatIsNotRun(source: Source, root: Element, simulation: Element): void {
  if (descendantsOf(root, "script").some(({ text }) => CHANGES_NETWORK.test(text)))
    source.warn("its script changes the motes or the medium, and is never run: write those changes as events");
  source.warnLeftOut(
    "scripts, which may change the motes or the medium,",
    descendantsOf(root, "scriptfile").map(({ text }) => text.replace(/.*[/\\]/s, "")),
  );
  if (childrenOf(simulation, "motetype").some((type) => /disturber/i.test(classOf(type))))
    source.warn("its disturber motes are read as ordinary nodes: a jam event does their work");
}

export async function read(source: Source): Promise<Layout> {
  const root = await readXml(source);
  if (root.name !== "simconf")
    throw source.error(root.line, `this XML is no Cooja simulation and no KML: it starts with ${quote(root.name)}`);
  const [simulation] = childrenOf(root, "simulation");
  if (simulation === undefined) throw source.error(root.line, "it holds no simulation");
  const ids = new NodeIds(source.fileName);
  const inOrder = simulation.children
    .flatMap((child) => (child.name === "motetype" ? child.children : child))
    .filter(({ name }) => name === "mote")
    .map((element, index): Position => {
      const mote = new Values(source, element);
      const label = mote.text("id") ?? String(index + 1);
      if (ids.indexOf(label, element.line) < index)
        throw source.error(element.line, `two motes have the id ${quote(label)}`);
      const metres = (axis: string, fallback?: number): number => mote.number(axis, -FARTHEST_M, FARTHEST_M, fallback);
      return { x: metres("x"), y: metres("y"), z: metres("z", 0) };
    });
  const { labels, indexAt, addressOf } = ids.sorted();
  const positions = indexAt.map((index) => inOrder[index]);
  const medium = readMedium(source, childrenOf(simulation, "radiomedium").at(-1), labels);
  warnOfWhatIsNotRun(source, root, simulation);

  const isMobility = (plugin: Element): boolean => /mobility/i.test(classOf(plugin));
  const plugins = childrenOf(root, "plugin").filter((plugin) => isMobility(plugin) || !ONLY_WATCHES.test(plugin.text));
  const [file] = plugins.filter(isMobility).flatMap((plugin) => descendantsOf(plugin, "positions"));
  // A directed graph's links do not depend on where the motes are.
  const mayMove = file !== undefined && (medium.links ?? medium.trace) === undefined;
  const unread = plugins.filter((plugin) => !mayMove || descendantsOf(plugin, "positions")[0] !== file);
  source.warnLeftOut("plugins", unread.map(classOf));
  return { labels, positions, ...medium, ...(mayMove ? await readMovement(source, file, positions, addressOf) : {}) };
}
