import { withCommas } from "../kernel/errors.js";
import { NO_NODE } from "../planning/routes.js";
import type { Place } from "./map-places.js";
import { type Content, type Markup, markup, svgDocument } from "./markup.js";
import type { MapData } from "./run/detail.js";

const SIDE = 680;
const MARGIN = 36;
const KEY_HEIGHT = 56;
const MAX_LABELLED_NODES = 120;
const COLOURS = {
  node: "#4269d0",
  sink: "#111111",
  cutOff: "#c51b8a",
  background: "#9498a0",
  route: "#5b6472",
  link: "#dfe3e8",
};

const VIEW_NOTES = { flat: "", above: " Seen from above.", rings: " No positions: one ring per hop." };

/** From orange at 0 to blue at 1, which colour-blind readers can tell apart too. */
function yieldColour(share: number): string {
  const [none, half, all] = [
    [230, 97, 1],
    [232, 226, 214],
    [33, 102, 172],
  ];
  const [from, to, along] = share < 0.5 ? [none, half, 2 * share] : [half, all, 2 * share - 1];
  return `rgb(${from.map((channel, index) => Math.round(channel + along * (to[index] - channel))).join()})`;
}

function fitted(places: readonly Place[]): { points: Place[]; height: number; pixelsPerUnit: number } {
  const extentOf = (axis: keyof Place): [number, number] =>
    places.reduce(
      ([low, high], place) => [Math.min(low, place[axis]), Math.max(high, place[axis])],
      [Infinity, -Infinity],
    );
  const [[left, right], [bottom, top]] = [extentOf("x"), extentOf("y")];
  const pixelsPerUnit = (SIDE - 2 * MARGIN) / (Math.max(right - left, top - bottom) || 1);
  const offsetX = (SIDE - (right - left) * pixelsPerUnit) / 2;
  const points = places.map(({ x, y }) => ({
    x: offsetX + (x - left) * pixelsPerUnit,
    y: MARGIN + (top - y) * pixelsPerUnit,
  }));
  return { points, height: 2 * MARGIN + (top - bottom) * pixelsPerUnit, pixelsPerUnit };
}

function scaleBar(pixelsPerMetre: number, y: number): Markup {
  const roughM = 120 / pixelsPerMetre;
  const decadeM = 10 ** Math.floor(Math.log10(roughM));
  const barM = Number((decadeM * ([5, 2].find((step) => step * decadeM <= roughM) ?? 1)).toPrecision(1));
  return markup`<path d="M${SIDE - MARGIN} ${y}h${-barM * pixelsPerMetre}" stroke="#111" stroke-width="2"/><text x="${SIDE - MARGIN}" y="${y - 6}" text-anchor="end">${String(barM)} m</text>`;
}

function keyOf(entries: readonly (readonly [string, string])[], y: number): Content {
  let x = MARGIN;
  return entries.map(([colour, label]) => {
    const at = x;
    x += 34 + 6.4 * label.length;
    return markup`<circle cx="${at + 5}" cy="${y - 4}" r="5" fill="${colour}" stroke="#333" stroke-width="0.5"/><text x="${at + 15}" y="${y}">${label}</text>`;
  });
}

function linesOf(
  { nodes, load, usableLinks }: MapData,
  points: readonly Place[],
  radius: number,
): { content: Content; note: string } {
  const segment = (from: number, to: number): Markup =>
    markup`M${points[from].x} ${points[from].y}L${points[to].x} ${points[to].y}`;
  const busiest = load?.links.reduce((most, [, , frames]) => Math.max(most, frames), 0) ?? 0;
  if (load !== undefined && busiest > 0) {
    const content = load.links.map(
      ([from, to, frames]) =>
        markup`<path d="${segment(from, to)}" stroke="${COLOURS.route}" stroke-opacity="0.75" stroke-width="${0.3 + (Math.max(4, radius) * frames) / busiest}"><title>${nodes[from].label} to ${nodes[to].label}: ${withCommas(frames)} frames</title></path>`,
    );
    return { content, note: `Line width: frames sent, up to ${withCommas(busiest)}.` };
  }
  const content = [
    markup`<path d="${usableLinks.map(([from, to]) => segment(from, to))}" stroke="${COLOURS.link}" stroke-width="0.8"/>`,
    markup`<path d="${nodes.map(({ parent }, node) => parent !== NO_NODE && segment(node, parent))}" stroke="${COLOURS.route}" stroke-width="${radius / 4.5}"/>`,
  ];
  return { content, note: `Dark lines: routes.${usableLinks.length > 0 ? " Faint lines: other usable links." : ""}` };
}

function dotsOf({ nodes, load }: MapData, points: readonly Place[], radius: number): Content {
  const sinksLast = [...nodes.entries()].sort(([, a], [, b]) => Number(a.kind === "sink") - Number(b.kind === "sink"));
  return sinksLast.map(([node, { label, kind }]) => {
    const share = kind === "node" ? (load?.yields[node] ?? null) : null;
    const hint = `${label}${kind === "cutOff" ? ", cut off" : share === null ? "" : `, yield ${share.toFixed(2)}`}`;
    return markup`<circle cx="${points[node].x}" cy="${points[node].y}" r="${kind === "sink" ? Math.max(5, 1.3 * radius) : radius}" fill="${share === null ? COLOURS[kind] : yieldColour(share)}"><title>${hint}</title></circle>`;
  });
}

/** The nodes from above, with their routes or, after a run, the load on each link. */
export function drawMap(map: MapData): Markup {
  const { nodes, load, view } = map;
  const { points, height, pixelsPerUnit } = fitted(nodes);
  const radius = Math.max(1.2, Math.min(7, 110 / Math.sqrt(nodes.length)));
  const lines = linesOf(map, points, radius);
  // Host names differ at their start.
  const domain = /\.[a-z].*/i.exec(nodes[0].label)?.[0] ?? "";
  const labels = nodes.map(({ label }) =>
    label.endsWith(domain) ? label.slice(0, label.length - domain.length) : label,
  );
  const names =
    nodes.length <= MAX_LABELLED_NODES &&
    labels.map(
      (label, node) =>
        markup`<text x="${points[node].x}" y="${points[node].y - radius - 4}">${label.length > 9 ? `…${label.slice(-8)}` : label}</text>`,
    );

  const key: [string, string][] = [[COLOURS.sink, "sink"]];
  if (load === undefined) key.push([COLOURS.node, "has a path"]);
  else key.push([yieldColour(0), "yield 0"], [yieldColour(0.5), "0.5"], [yieldColour(1), "1"]);
  if (nodes.some(({ kind }) => kind === "cutOff")) key.push([COLOURS.cutOff, "cut off"]);
  if (nodes.some(({ kind }) => kind === "background")) key.push([COLOURS.background, "background"]);
  return svgDocument(SIDE, height + KEY_HEIGHT, `Map of ${nodes.length} nodes`, [
    markup`<g stroke-linecap="round">${lines.content}</g><g stroke="#333" stroke-width="${radius / 12}">${dotsOf(map, points, radius)}</g>`,
    markup`<g text-anchor="middle" font-size="10" stroke="white" stroke-width="3" paint-order="stroke">${names}</g>`,
    keyOf(key, height + 14),
    markup`<text x="${MARGIN}" y="${height + 38}" fill="#555">${lines.note}${VIEW_NOTES[view]}</text>`,
    view !== "rings" && scaleBar(pixelsPerUnit, height + 14),
  ]);
}
