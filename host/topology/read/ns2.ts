// ns-2's movement files, as setdest, BonnMotion and SUMO write them. They are Tcl, and are never run.

import { quote, withCommas } from "../../kernel/errors.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import { between, distanceM, type Layout, type Position, type Track } from "../layout.js";
import { forEachLine } from "./lines.js";
import { NodeIds } from "./node-ids.js";
import { FARTHEST_M } from "./positions.js";
import type { Source } from "./source.js";
import { layoutOfTracks } from "./tracks.js";

const ORDER = /^(?:\$\w+ at (\S+) )?\$(\w+(?:\(\d+\))?) (?:set ([xyz])_|setdest) (.+)$/i;
const ABOUT_MOVEMENT = /\bset [xyz]_ |\bsetdest\b/i;

type Axis = keyof Position;
type Order = { readonly timeS: number; readonly to: Partial<Position>; readonly speedMps?: number };

interface Node {
  readonly line: number;
  readonly start: Partial<Position>;
  readonly orders: Order[];
}

export function recognises({ text }: Source): boolean {
  return /\$[\w()$]{1,40}[ \t]+(?:set[ \t]+[xyz]_|setdest)[ \t]/i.test(text.slice(0, 2 ** 17));
}

/** A new order ends the one under way, wherever the node has got to. One without a speed is a jump. */
function trackOf(start: Position, orders: Order[]): Track {
  const [timesS, positions] = [[0], [start]];
  for (const { timeS, to, speedMps } of orders.sort((a, b) => a.timeS - b.timeS)) {
    const last = timesS.length - 1;
    let here = positions[last];
    if (timesS[last] > timeS) {
      here = between(positions[last - 1], here, (timeS - timesS[last - 1]) / (timesS[last] - timesS[last - 1]));
      timesS.pop();
      positions.pop();
    }
    timesS.push(timeS);
    positions.push(here);
    if (speedMps === 0) continue;
    const target = { ...here, ...to };
    timesS.push(timeS + (speedMps === undefined ? 0 : distanceM(here, target) / speedMps));
    positions.push(target);
  }
  return { timesS, positions };
}

function readNodes(source: Source): Map<string, Node> {
  const ids = new NodeIds(source.fileName);
  const nodes = new Map<string, Node>();
  let [otherCount, firstOtherLine] = [0, 0];
  forEachLine(source.text, (content, line) => {
    const command = content
      .slice(0, 1000)
      .replace(/#.*/, "")
      .replace(/[\s"{};]+/g, " ")
      .trim();
    // God's hop counts are worked out from the positions, and add nothing.
    if (command === "" || /\$god_?\b|^set god_?\b/i.test(command)) return true;
    if (!ABOUT_MOVEMENT.test(command)) {
      if (otherCount++ === 0) firstOtherLine = line;
      return true;
    }
    const [, time, written, axis, rest = ""] = ORDER.exec(command) ?? [];
    const [timeS, ...values] = [time ?? "0", ...rest.split(" ")].map(readLoneNumber);
    const speedMps = axis === undefined ? values.pop() : undefined;
    const isPlain =
      [timeS, speedMps ?? 0, ...values].every((value) => Math.abs(value) <= FARTHEST_M) &&
      timeS >= 0 &&
      (speedMps ?? 0) >= 0;
    if (!isPlain || !(axis === undefined ? [2, 3] : [1]).includes(values.length))
      throw source.error(
        line,
        `${quote(content.trim())} is not "set X_ metres" or "setdest x y speed" for one node in plain numbers; Tcl is never run`,
      );
    const name = ids.labelAt(ids.indexOf(written, line));
    const node = nodes.get(name) ?? { line, start: {}, orders: [] };
    nodes.set(name, node);
    const axes = axis === undefined ? ["x", "y", "z"] : [axis.toLowerCase()];
    const to = Object.fromEntries(values.map((value, index) => [axes[index] as Axis, value]));
    if (axis !== undefined && timeS === 0) Object.assign(node.start, to);
    else node.orders.push({ timeS, to, speedMps });
    return true;
  });
  if (otherCount > 0)
    source.warn(
      `${withCommas(otherCount)} of its lines are not about movement, and are left out; the first is line ${firstOtherLine}`,
    );
  return nodes;
}

export function read(source: Source): Layout {
  const nodes = readNodes(source);
  // The id of node_(7) is 7, unless there is a sink_(7) as well.
  const numberIn = (name: string): string => /(\d+)\)?$/.exec(name)?.[1] ?? name;
  const areNumbered = new Set([...nodes.keys()].map((name) => String(Number(numberIn(name))))).size === nodes.size;
  const ids = new NodeIds(source.fileName);
  const tracks = [...nodes].map(
    ([
      name,
      {
        line,
        start: { x, y, z = 0 },
        orders,
      },
    ]) => {
      if (x === undefined || y === undefined)
        throw source.error(line, `${quote(name)} has no starting position: set its X_ and Y_`);
      ids.indexOf(areNumbered ? numberIn(name) : name, line);
      return trackOf({ x, y, z }, orders);
    },
  );
  const { labels, indexAt } = ids.sorted();
  return layoutOfTracks(
    source,
    labels,
    indexAt.map((index) => tracks[index]),
  );
}
