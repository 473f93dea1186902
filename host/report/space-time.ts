// A lab's run as a space-time diagram. Events keep their order, but long waits are drawn short.

import type { Cluster, Flight } from "../cluster/cluster.js";
import { withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { SERIES_COLOURS } from "./colours.js";
import { type Markup, markup, svgDocument } from "./markup.js";

const LANE_PX = 64;
const STEP_PX = { least: 7, most: 56, perDelay: 70, betweenTicks: 110 };
const [TOP_PX, LETTER_PX, LOST_PX] = [84, 6.4, 16];
const [OVERHEAD, DOWN] = ["#b0b0b0", "#c00000"];
const COLOURS = [...SERIES_COLOURS.slice(0, -1), "#7b3294", "#8c510a", "#808000", "#008080", "#f781bf"];

interface Spot {
  readonly id: number;
  readonly x: number;
}

interface Arrow {
  readonly from: Spot;
  readonly to: number;
  readonly type: string | undefined;
  readonly arrivals: Spot[];
}

export class SpaceTime {
  private cluster!: Cluster;
  private readonly arrows = new Map<Flight, Arrow>();
  private readonly notes: (Spot & { label: string })[] = [];
  private readonly switches: (Spot & { isUp: boolean })[] = [];
  private readonly ticks: { x: number; timeS: number }[] = [];
  /** By process: where its latest note ends. */
  private readonly noteEnds = new Map<number, number>();
  private readonly downAtStart = new Set<number>();
  private last = { x: 0, timeS: Number.NaN };
  private leftOut = 0;

  constructor(private readonly fromS: number) {}

  watch(cluster: Cluster): void {
    this.cluster = cluster;
    cluster.sent.subscribe((flight) => {
      const { from, to, message, isOverhead } = flight;
      if (message.type === "channel-ack" || cluster.nowS < this.fromS) return;
      if (this.shows(from) && this.shows(to))
        this.arrows.set(flight, {
          from: this.spotOf(from),
          to,
          type: isOverhead ? undefined : message.type,
          arrivals: [],
        });
      else this.leftOut++;
    });
    cluster.received.subscribe((flight) => this.arrows.get(flight)?.arrivals.push(this.spotOf(flight.to)));
    cluster.noted.subscribe((id, whole) => {
      if (!this.shows(id)) return;
      const label = whole.slice(0, 40);
      const spot = this.spotOf(id, this.noteEnds.get(id));
      this.notes.push({ ...spot, label });
      this.noteEnds.set(id, spot.x + LETTER_PX * (label.length + 1));
    });
    cluster.switched.subscribe((id, isUp) => {
      if (this.shows(id)) this.switches.push({ ...this.spotOf(id), isUp });
      else if (cluster.nowS < this.fromS) this.downAtStart[isUp ? "delete" : "add"](id);
    });
  }

  draw(title: string): Markup {
    const { cluster } = this;
    const ids = cluster.ids.slice(0, LIMITS.diagramProcesses);
    const left = 24 + LETTER_PX * Math.max(...ids.map((id) => cluster.nameOf(id).length));
    const right = Math.max(this.last.x + 50, ...this.noteEnds.values());
    const bottom = TOP_PX + LANE_PX * (ids.length - 0.5);
    const yOf = (id: number): number => TOP_PX + LANE_PX * (id - 1);
    const arrows = [...this.arrows.values()];
    const types = [...new Set(arrows.flatMap(({ type }) => type ?? []))];
    const colourOf = (type: string | undefined): string =>
      type === undefined ? OVERHEAD : COLOURS[types.indexOf(type) % COLOURS.length];
    const headOf = (colour: string): string => `head-${colour.slice(1)}`;

    const drawArrow = ({ from, to, type, arrivals }: Arrow): Markup | Markup[] => {
      const [colour, y] = [colourOf(type), yOf(from.id)];
      if (arrivals.length > 0)
        return arrivals.map(
          ({ x }) =>
            markup`<path d="M${from.x} ${y}L${x} ${yOf(to)}" stroke="${colour}" marker-end="url(#${headOf(colour)})"/>`,
        );
      const endY = y + 0.8 * (yOf(to) - y);
      return markup`<path d="M${from.x} ${y}l${LOST_PX} ${endY - y}" stroke="${colour}" stroke-dasharray="3 3"/><path d="M${from.x + LOST_PX - 3} ${endY - 3}l6 6m0 -6l-6 6" stroke="${colour}"/>`;
    };
    const drawLane = (id: number): Markup => {
      const own = [{ x: 0, isUp: !this.downAtStart.has(id) }, ...this.switches.filter((spot) => spot.id === id)];
      const outages = own.map(
        ({ x, isUp }, index) =>
          !isUp &&
          markup`<path d="M${x} ${yOf(id)}H${own[index + 1]?.x ?? right}" stroke="${DOWN}" stroke-width="7" opacity="0.3"/>`,
      );
      return markup`<text x="-10" y="${yOf(id) + 4}" text-anchor="end">${cluster.nameOf(id)}</text><path d="M0 ${yOf(id)}H${right}" stroke="#444"/>${outages}`;
    };
    const key: [string, string][] = types.map((type) => [type, colourOf(type)]);
    if (arrows.some(({ type }) => type === undefined)) key.push(["repeat or probe", OVERHEAD]);
    if (this.switches.length + this.downAtStart.size > 0) key.push(["down", `${DOWN}4d`]);
    let keyX = 12;
    const legend = key.map(([label, colour]) => {
      const x = keyX;
      keyX += 34 + LETTER_PX * label.length;
      return markup`<path d="M${x} 42h16" stroke="${colour}" stroke-width="4"/><text x="${x + 20}" y="46">${label}</text>`;
    });
    const caption = `Time in seconds, not to scale. A cross is a message that did not arrive.${this.leftOut > 0 ? ` ${withCommas(this.leftOut)} more messages are not drawn.` : ""}`;

    return svgDocument(
      Math.ceil(Math.max(left + right + 12, keyX, 24 + LETTER_PX * caption.length)),
      bottom + 46,
      title,
      [
        markup`<defs>${[...new Set(arrows.map(({ type }) => colourOf(type)))].map((colour) => markup`<marker id="${headOf(colour)}" viewBox="0 0 8 6" refX="8" refY="3" markerWidth="8" markerHeight="6" orient="auto"><path d="M0 0L8 3L0 6z" fill="${colour}"/></marker>`)}</defs>`,
        markup`<text x="12" y="22" font-size="15" font-weight="600">${title}</text>${legend}<text x="12" y="${bottom + 36}" fill="#555">${caption}</text><g transform="translate(${left} 0)">`,
        this.ticks.map(
          ({ x, timeS }) =>
            markup`<path d="M${x} ${TOP_PX - 20}V${bottom}" stroke="#e6e6e6"/><text x="${x}" y="${bottom + 14}" text-anchor="middle" fill="#555">${timeS.toFixed(Math.max(0, 1 - Math.floor(Math.log10(cluster.delayS))))}</text>`,
        ),
        ids.map(drawLane),
        markup`<g fill="none">${arrows.map(drawArrow)}</g>`,
        this.notes.map(({ id, x }) => markup`<circle cx="${x}" cy="${yOf(id)}" r="3"/>`),
        ["white", "none"].map(
          (halo) =>
            markup`<g font-size="11" stroke="${halo}" stroke-width="3">${this.notes.map(({ id, x, label }) => markup`<text x="${x}" y="${yOf(id) - 7}">${label}</text>`)}</g>`,
        ),
        markup`</g>`,
      ],
    );
  }

  private shows(id: number): boolean {
    const hasRoom = Math.max(this.arrows.size, this.notes.length, this.switches.length) < LIMITS.diagramMessages;
    return hasRoom && id <= LIMITS.diagramProcesses && this.cluster.nowS >= this.fromS;
  }

  private spotOf(id: number, leastX = 0): Spot {
    const { nowS: timeS, delayS } = this.cluster;
    const waitPx = (STEP_PX.perDelay * (timeS - this.last.timeS)) / delayS || 0;
    const stepPx = timeS === this.last.timeS ? 0 : Math.min(STEP_PX.most, Math.max(STEP_PX.least, waitPx));
    const x = Math.max(leastX, this.last.x + stepPx);
    this.last = { x, timeS };
    if (x >= (this.ticks.at(-1)?.x ?? Number.NEGATIVE_INFINITY) + STEP_PX.betweenTicks) this.ticks.push({ x, timeS });
    return { id, x };
  }
}
