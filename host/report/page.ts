import { type Content, Markup, markup } from "./markup.js";
import type { Figure } from "./plot.js";

export interface Report {
  readonly html: string;
  readonly figures: readonly Figure[];
}

const STYLE = new Markup(`
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1f24; background: white; max-width: 1100px; margin: 0 auto; padding: 16px 24px 64px; }
h1 { font-size: 24px; margin-bottom: 4px; }
h2 { font-size: 18px; margin-top: 36px; border-bottom: 1px solid #dfe3e8; }
p { color: #4a515b; margin: 4px 0 12px; overflow-wrap: anywhere; }
.warning { color: #8a3c00; }
.figures { display: flex; flex-wrap: wrap; gap: 12px 24px; align-items: flex-start; }
.figures > svg { max-width: 100%; height: auto; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: 3px 20px 3px 0; border-bottom: 1px solid #eceef1; white-space: nowrap; }
canvas { width: 100%; box-sizing: border-box; display: block; cursor: grab; touch-action: pan-y; border: 1px solid #dfe3e8; }
.controls { display: flex; flex-wrap: wrap; gap: 6px 14px; align-items: center; margin-bottom: 8px; }
.controls input { width: 8em; }
.swatch { display: inline-block; width: 11px; height: 11px; margin-right: 5px; border: 1px solid #bbb; }
`);

export function htmlTable(rows: readonly (readonly string[])[], hasHeader: boolean): Markup {
  const cells = (row: readonly string[], index: number): Content =>
    row.map((cell) => (hasHeader && index === 0 ? markup`<th>${cell}</th>` : markup`<td>${cell}</td>`));
  return markup`<div class="scroll"><table>${rows.map((row, index) => markup`<tr>${cells(row, index)}</tr>\n`)}</table></div>`;
}

export function section(heading: string, note: string | false, content: Content): Markup {
  return markup`<h2>${heading}</h2>\n${note && markup`<p>${note}</p>`}${content}\n`;
}

export function figureRow(figures: readonly Figure[]): Markup {
  return markup`<div class="figures">${figures.map((one) => one.svg)}</div>`;
}

/** One file that needs nothing else, and that its own policy keeps off the network. */
export function htmlPage(title: string, body: Content): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>${title}</title><style>${STYLE}</style></head>
<body><h1>${title}</h1>
${body}</body></html>
`.source;
}
