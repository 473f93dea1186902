import { withCommas } from "../kernel/errors.js";
import { NO_NODE } from "../planning/routes.js";
import type { Network } from "../scenario/network.js";
import { type Place, radialPlaces } from "./map-places.js";
import { type Content, type Markup, markup, svgDocument } from "./markup.js";

const SIDE = 680;
const MARGIN = 36;
const KEY_HEIGHT = 56;
const MAX_LABELLED_NODES = 120;
const MAX_FAINT_LINKS = 6000;
const COLOURS = {
  node: "#4269d0",
  sink: "#111111",
  cutOff: "#d62728",
  background: "#9498a0",
  route: "#5b6472",
  link: "#dfe3e8",
};

/** What a run adds to the bare network. */
export interface MapLoad {
  /** [from, to, frames] for each link that carried unicasts. */
  readonly links: readonly (readonly [number, number, number])[];
  /** By node; null for one that generated nothing. */
  readonly yields: readonly (number | null)[];
}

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

/** The nodes from above, with their routes or, after a run, the load on each link. */
export function drawMap(network: Network, load?: MapLoad): Markup {
  const { labels, roles, routes, quality, layout } = network;
  const { points, height, pixelsPerUnit } = fitted(layout.positions ?? radialPlaces(routes));
  const radius = Math.max(1.2, Math.min(7, 110 / Math.sqrt(labels.length)));
  const segment = (from: number, to: number): Markup =>
    markup`M${points[from].x} ${points[from].y}L${points[to].x} ${points[to].y}`;
  const nodes = [...labels.keys()];
  const isCutOff = (node: number): boolean => roles[node].takesPart && routes.root[node] === NO_NODE;

  const usable =
    labels.length > MAX_FAINT_LINKS / 4
      ? []
      : nodes.flatMap((node) =>
          quality
            .usableNextHops(node)
            .filter((to) => to > node)
            .map((to) => segment(node, to)),
        );
  const showsLinks = load === undefined && usable.length > 0 && usable.length <= MAX_FAINT_LINKS;
  const busiest = load?.links.reduce((most, [, , frames]) => Math.max(most, frames), 0) ?? 0;
  const lines =
    load === undefined || busiest === 0
      ? markup`<path d="${nodes.map((node) => routes.parent[node] !== NO_NODE && segment(node, routes.parent[node]))}" stroke="${COLOURS.route}" stroke-width="${radius / 4.5}"/>`
      : load.links.map(
          ([from, to, frames]) =>
            markup`<path d="${segment(from, to)}" stroke="${COLOURS.route}" stroke-opacity="0.75" stroke-width="${0.3 + (Math.max(3, radius) * frames) / busiest}"><title>${labels[from]} to ${labels[to]}: ${withCommas(frames)} frames</title></path>`,
        );

  const dots = nodes
    .toSorted((a, b) => Number(roles[a].isSink) - Number(roles[b].isSink))
    .map((node) => {
      const { x, y } = points[node];
      const share = load?.yields[node] ?? null;
      const plain = isCutOff(node) ? COLOURS.cutOff : share === null ? COLOURS.node : yieldColour(share);
      const fill = roles[node].isSink ? COLOURS.sink : roles[node].takesPart ? plain : COLOURS.background;
      const hint = `${labels[node]}${isCutOff(node) ? ", cut off" : share === null ? "" : `, yield ${share.toFixed(2)}`}`;
      return markup`<circle cx="${x}" cy="${y}" r="${roles[node].isSink ? Math.max(5, 1.3 * radius) : radius}" fill="${fill}"><title>${hint}</title></circle>`;
    });
  const shorten = (label: string): string => (label.length > 9 ? `…${label.slice(-8)}` : label);
  const names =
    labels.length <= MAX_LABELLED_NODES &&
    nodes.map(
      (node) => markup`<text x="${points[node].x}" y="${points[node].y - radius - 4}">${shorten(labels[node])}</text>`,
    );

  const key: [string, string][] = [[COLOURS.sink, "sink"]];
  if (load === undefined) key.push([COLOURS.node, "has a path"]);
  else key.push([yieldColour(0), "yield 0"], [yieldColour(0.5), "0.5"], [yieldColour(1), "1"]);
  if (nodes.some(isCutOff)) key.push([COLOURS.cutOff, "cut off"]);
  if (roles.some((role) => !role.takesPart)) key.push([COLOURS.background, "background"]);
  const linesSay =
    busiest > 0
      ? `Line width: frames sent, up to ${withCommas(busiest)}.`
      : `Dark lines: routes.${showsLinks ? " Faint lines: other usable links." : ""}`;
  const placesSay =
    layout.positions === undefined
      ? " No positions: one ring per hop."
      : layout.positions.some(({ z }) => z !== layout.positions?.[0].z)
        ? " Seen from above."
        : "";
  return svgDocument(SIDE, height + KEY_HEIGHT, `Map of ${labels.length} nodes`, [
    showsLinks && markup`<path d="${usable}" stroke="${COLOURS.link}" stroke-width="0.8"/>`,
    markup`<g stroke-linecap="round">${lines}</g><g stroke="#333" stroke-width="${radius / 12}">${dots}</g>`,
    markup`<g text-anchor="middle" font-size="10" stroke="white" stroke-width="3" paint-order="stroke">${names}</g>`,
    keyOf(key, height + 14),
    markup`<text x="${MARGIN}" y="${height + 38}" fill="#555">${linesSay}${placesSay}</text>`,
    layout.positions !== undefined && scaleBar(pixelsPerUnit, height + 14),
  ]);
}
