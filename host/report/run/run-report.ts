import { withCommas } from "../../kernel/errors.js";
import { drawFates } from "../fates-chart.js";
import { figure } from "../format.js";
import { drawMap } from "../map.js";
import { Markup, markup } from "../markup.js";
import { figureRow, htmlPage, htmlTable, type Report, section } from "../page.js";
import { runFacts, runTitle } from "../run-summary.js";
import type { RunDetail, TimelineData } from "./detail.js";
import { drawLoad, drawSyncError } from "./run-charts.js";
import { showTimeline } from "./timeline-viewer.js";

/** By kind of mark. */
const KINDS = [
  ["off", "#4a4a4a"],
  ["asleep", "#f1f3f5"],
  ["listening", "#9ecae9"],
  ["sending", "#08457e"],
  ["collision, or a frame lost to noise", "#e6550d"],
];

/** No text inside can end the script, or open a comment in it. */
function scriptLiteral(value: unknown): Markup {
  return new Markup(JSON.stringify(value).replaceAll("<", "\\u003c"));
}

function timelineSection(timeline: TimelineData): Markup {
  const { fromS, untilS, runS, rows, nodeCount } = timeline;
  const notes = [
    "Scroll to zoom in time, or over the ids to zoom in on nodes. Drag to move.",
    (fromS > 0 || untilS < runS) &&
      `It covers ${figure(fromS)} s to ${figure(untilS)} s of ${figure(runS)} s; run again with --timeline-from for another part.`,
    rows.length < nodeCount &&
      `It shows the ${withCommas(rows.length)} nodes nearest the sink, of ${withCommas(nodeCount)}.`,
  ];
  return section(
    "Radio timeline",
    notes.filter(Boolean).join(" "),
    markup`<div class="controls"><button id="timeline-in">Zoom in</button><button id="timeline-out">Zoom out</button><button id="timeline-whole">Whole run</button>
<label>From <input id="timeline-from" type="number" step="any"> s</label><label>to <input id="timeline-until" type="number" step="any"> s</label></div>
<div class="controls">${KINDS.map(([name, colour]) => markup`<span><span class="swatch" style="background: ${colour}"></span>${name}</span>`)}</div>
<canvas id="timeline" role="img" aria-label="Each node's radio state over time"></canvas>
<script>(${new Markup(showTimeline.toString())})(${scriptLiteral(timeline)}, ${scriptLiteral(KINDS.map(([, colour]) => colour))});</script>`,
  );
}

export function runReport({ row, starvedNames, warnings, map, timeline, load, syncError }: RunDetail): Report {
  const fates =
    row.generated === 0
      ? []
      : [{ name: "packet-fates", svg: drawFates([{ label: "", packets: (fate) => row[fate] }]) }];
  const maps = [{ name: "map", svg: drawMap(map) }];
  const loads = load.rows.length === 0 ? [] : [{ name: "load", svg: drawLoad(load) }];
  const errors = syncError.length === 0 ? [] : [{ name: "sync-error", svg: drawSyncError(syncError) }];
  const html = htmlPage(runTitle(row), [
    markup`<p>motesim ${row.version}, firmware ${row.firmware_hash}. scenario.yaml repeats this run, and nodes.csv has each node's figures.</p>`,
    warnings.map((warning) => markup`<p class="warning">Warning: ${warning}</p>`),
    htmlTable(runFacts(row, starvedNames), false),
    fates.length > 0 && section("Packets", false, figureRow(fates)),
    section("Routes and load", false, figureRow(maps)),
    timelineSection(timeline),
    loads.length > 0 && section("Load", false, figureRow(loads)),
    errors.length > 0 && section("Clocks", false, figureRow(errors)),
  ]);
  return { html, figures: [...fates, ...maps, ...loads, ...errors] };
}
