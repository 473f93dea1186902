import { type PlotOptions, plot } from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { printable } from "../kernel/text.js";
import { type Content, Markup, markup, svgDocument } from "./markup.js";

export const CHART_WIDTH = 520;
const LINE_HEIGHT = 18;
const LETTER_WIDTH = 6.6;

/** A chart that is both part of a report and a file of its own. */
export interface Figure {
  /** Without the extension. */
  readonly name: string;
  readonly svg: Markup;
}

export function shortened(text: string, letters: number): string {
  return printable(text.length > letters ? `${text.slice(0, letters >> 1)}…${text.slice(-(letters >> 1))}` : text);
}

export function widthOf(labels: readonly string[]): number {
  return Math.ceil(LETTER_WIDTH * labels.reduce((longest, label) => Math.max(longest, label.length), 0));
}

/** Plot's own legends are HTML, which a saved SVG cannot hold. */
function keyOf(
  entries: readonly (readonly [label: string, colour: string])[],
  width: number,
): { content: Content; height: number } {
  let [x, line] = [12, 0];
  const content = entries.map(([label, colour]) => {
    const text = shortened(label, 60);
    if (x > 12 && x + 16 + widthOf([text]) > width) [x, line] = [12, line + 1];
    const entry = markup`<rect x="${x}" y="${line * LINE_HEIGHT}" width="11" height="11" rx="2" fill="${colour}"/><text x="${x + 16}" y="${line * LINE_HEIGHT + 10}">${text}</text>`;
    x += 30 + widthOf([text]);
    return entry;
  });
  return { content, height: entries.length === 0 ? 0 : (line + 1) * LINE_HEIGHT };
}

export interface Chart extends PlotOptions {
  readonly heading: string;
  readonly note?: string;
  readonly key?: readonly (readonly [label: string, colour: string])[];
  readonly height: number;
}

/** A whole SVG file: heading, note, key and plot. */
export function drawChart({ heading, note, key = [], width = CHART_WIDTH, ...options }: Chart): Markup {
  const { document } = parseHTML("<html><body></body></html>");
  const drawn = plot({
    ...options,
    width,
    document,
    style: { fontSize: "12px", fontFamily: "inherit", color: "#222" },
  });
  // Its style sheet would size the nested drawing as if it were the page's.
  drawn.querySelector("style")?.remove();
  const legend = keyOf(key, width);
  const keyTop = note === undefined ? 32 : 48;
  return svgDocument(width, keyTop + legend.height + options.height, heading, [
    markup`<text x="12" y="20" font-size="14" font-weight="600">${shortened(heading, width / 8)}</text>`,
    note !== undefined && markup`<text x="12" y="37" fill="#555">${shortened(note, width / 6.2)}</text>`,
    markup`<g transform="translate(0 ${keyTop})">${legend.content}</g>`,
    markup`<g transform="translate(0 ${keyTop + legend.height})">${new Markup(drawn.outerHTML.replaceAll("&nbsp;", "&#160;"))}</g>`,
  ]);
}
