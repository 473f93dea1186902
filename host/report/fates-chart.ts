import { barX, ruleX } from "@observablehq/plot";
import { FATES, type FateName } from "../scenario/metrics/ledger.js";
import type { Markup } from "./markup.js";
import { drawChart, shortened, widthOf } from "./plot.js";

const COLOURS: Record<FateName, string> = {
  delivered: "#0072b2",
  late: "#56b4e9",
  overflow: "#e69f00",
  link_loss: "#d55e00",
  crash_loss: "#000000",
  stranded: "#b8b8b8",
  unroutable: "#cc79a7",
};

export interface FateBar {
  readonly label: string;
  readonly packets: (fate: FateName) => number;
}

export function drawFates(bars: readonly FateBar[]): Markup {
  const labels = bars.map((bar) => shortened(bar.label, 50));
  const pieces = bars.flatMap((bar, row) => {
    const generated = FATES.reduce((sum, fate) => sum + bar.packets(fate), 0);
    return FATES.filter((fate) => bar.packets(fate) > 0).map((fate) => ({
      row,
      fate,
      percent: (100 * bar.packets(fate)) / generated,
    }));
  });
  return drawChart({
    heading: "Where the packets went",
    key: FATES.filter((fate) => pieces.some((piece) => piece.fate === fate)).map((fate) => [fate, COLOURS[fate]]),
    width: 720,
    height: 52 + 22 * bars.length,
    marginLeft: 16 + widthOf(labels),
    marginTop: 6,
    marginBottom: 44,
    x: { domain: [0, 100], label: "share of the packets generated (%)", labelAnchor: "center", labelArrow: false },
    y: { domain: [...bars.keys()], type: "band", tickFormat: (row: number) => labels[row], label: null, tickSize: 0 },
    marks: [
      barX(pieces, {
        x: "percent",
        y: "row",
        fill: (piece) => COLOURS[piece.fate as FateName],
        title: (piece) => `${piece.fate}: ${piece.percent.toFixed(1)}%`,
      }),
      ruleX([0]),
    ],
  });
}
