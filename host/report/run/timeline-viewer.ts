import type { TimelineData } from "./detail.js";

/** Runs in the report's page, as text: it can use nothing from outside its own body. */
export function showTimeline(data: TimelineData, colours: readonly string[]): void {
  const [LEFT, TOP, BODY_HEIGHT] = [84, 26, 520];
  const LOST = colours.length - 1;
  const byId = <Element>(id: string): Element => document.getElementById(id) as Element;
  const canvas = byId<HTMLCanvasElement>("timeline");
  const [fromField, untilField] = ["timeline-from", "timeline-until"].map(byId<HTMLInputElement>);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const rows = data.rows.map(({ label, marks }) => {
    let elapsedUs = 0;
    const timesS = Float64Array.from(marks, (mark) => {
      elapsedUs += Math.floor(mark / colours.length);
      return data.fromS + elapsedUs / 1e6;
    });
    return { label, timesS, kinds: Uint8Array.from(marks, (mark) => mark % colours.length) };
  });
  const height = Math.min(BODY_HEIGHT, 18 * rows.length);
  const view = { fromS: data.fromS, untilS: data.untilS, firstRow: 0, rowCount: rows.length };
  const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));
  const bodyWidth = (): number => Math.max(1, canvas.clientWidth - LEFT);
  const xOf = (timeS: number): number => LEFT + ((timeS - view.fromS) / (view.untilS - view.fromS)) * bodyWidth();

  // A kind at a time, rarest last, so that zoomed out a short event still shows.
  function drawRows(kind: number): void {
    const rowHeight = height / view.rowCount;
    const [barHeight, width, pixelsPerS] = [
      Math.max(1, rowHeight > 5 ? rowHeight - 2 : rowHeight),
      bodyWidth(),
      bodyWidth() / (view.untilS - view.fromS),
    ];
    context.fillStyle = colours[kind];
    for (let row = Math.floor(view.firstRow); row < Math.min(rows.length, view.firstRow + view.rowCount); row++) {
      const { timesS, kinds } = rows[row];
      const top = TOP + (row - view.firstRow) * rowHeight;
      for (let mark = 0, drawnTo = -1; mark < kinds.length && timesS[mark] <= view.untilS; mark++) {
        if (kinds[mark] !== kind) continue;
        let next = mark + 1;
        while (kind !== LOST && kinds[next] === LOST) next++;
        const left = Math.max(0, (timesS[mark] - view.fromS) * pixelsPerS);
        const right = Math.min(
          width,
          ((kind === LOST ? timesS[mark] : (timesS[next] ?? data.untilS)) - view.fromS) * pixelsPerS,
        );
        if (right < 0 || right < drawnTo || (kind !== LOST && right === left)) continue;
        drawnTo = Math.max(right, left + (kind === LOST ? 2 : 1));
        context.fillRect(LEFT + left, top, drawnTo - left, kind === LOST && rowHeight > 5 ? barHeight / 2 : barHeight);
      }
    }
  }

  function drawAxes(): void {
    context.clearRect(0, 0, canvas.clientWidth, TOP);
    context.fillStyle = "#222";
    context.font = "11px system-ui, sans-serif";
    const roughS = ((view.untilS - view.fromS) * 110) / bodyWidth();
    const decade = Math.floor(Math.log10(roughS));
    const stepS = 10 ** decade * ([1, 2, 5].find((step) => step * 10 ** decade >= roughS) ?? 10);
    context.textAlign = "left";
    for (let tick = Math.ceil(view.fromS / stepS); tick * stepS <= view.untilS; tick++) {
      context.fillRect(xOf(tick * stepS), TOP - 16, 1, 14);
      context.fillText(`${(tick * stepS).toFixed(Math.max(0, -decade))} s`, xOf(tick * stepS) + 4, TOP - 7);
    }
    context.textAlign = "right";
    context.fillText("node", LEFT - 8, TOP - 7);
    const rowHeight = height / view.rowCount;
    for (
      let row = Math.ceil(view.firstRow);
      row < view.firstRow + view.rowCount && row < rows.length;
      row += Math.ceil(13 / rowHeight)
    ) {
      const { label } = rows[row];
      context.fillText(
        label.length > 11 ? `…${label.slice(-10)}` : label,
        LEFT - 8,
        TOP + (row - view.firstRow) * rowHeight + Math.max(8, rowHeight / 2 + 3),
      );
    }
  }

  function show(fromS: number, spanS: number, firstRow: number, rowCount: number): void {
    const wholeS = Math.max(1e-4, data.untilS - data.fromS);
    const span = clamp(spanS || wholeS, 1e-4, wholeS);
    view.fromS = clamp(fromS || 0, data.fromS, data.fromS + wholeS - span);
    view.untilS = view.fromS + span;
    view.rowCount = clamp(rowCount, Math.min(rows.length, 8), rows.length);
    view.firstRow = clamp(firstRow, 0, rows.length - view.rowCount);
    [fromField.value, untilField.value] = [view.fromS, view.untilS].map((timeS) => String(Number(timeS.toFixed(5))));
    canvas.style.height = `${TOP + height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, (TOP + height) * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    for (const kind of [1, 0, 2, 3, LOST]) drawRows(kind);
    drawAxes();
  }

  /** `across` and `down` are the shares of the view at the point that stays put. */
  function zoom(timeFactor: number, rowFactor: number, across: number, down: number): void {
    const spanS = view.untilS - view.fromS;
    const newSpanS = Math.max(1e-4, spanS * timeFactor);
    const newRowCount = Math.max(Math.min(rows.length, 8), view.rowCount * rowFactor);
    show(
      view.fromS + across * (spanS - newSpanS),
      newSpanS,
      view.firstRow + down * (view.rowCount - newRowCount),
      newRowCount,
    );
  }

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const factor = (event.deltaY || event.deltaX) > 0 ? 1.4 : 1 / 1.4;
      const isOnNodes = event.shiftKey || event.offsetX < LEFT;
      zoom(
        isOnNodes ? 1 : factor,
        isOnNodes ? factor : 1,
        (event.offsetX - LEFT) / bodyWidth(),
        (event.offsetY - TOP) / height,
      );
    },
    { passive: false },
  );
  canvas.onpointerdown = (event): void => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = ({ buttons, movementX, movementY }): void => {
    const spanS = view.untilS - view.fromS;
    if (buttons === 1)
      show(
        view.fromS - (movementX / bodyWidth()) * spanS,
        spanS,
        view.firstRow - (movementY / height) * view.rowCount,
        view.rowCount,
      );
  };
  const showWhole = (): void => show(data.fromS, 0, 0, rows.length);
  byId<HTMLElement>("timeline-in").onclick = (): void => zoom(0.25, view.rowCount > 40 ? 0.5 : 1, 0.5, 0);
  byId<HTMLElement>("timeline-out").onclick = (): void => zoom(4, 2, 0.5, 0);
  byId<HTMLElement>("timeline-whole").onclick = showWhole;
  fromField.onchange = (): void =>
    show(
      Number(fromField.value),
      view.untilS > Number(fromField.value) ? view.untilS - Number(fromField.value) : view.untilS - view.fromS,
      view.firstRow,
      view.rowCount,
    );
  untilField.onchange = (): void =>
    show(view.fromS, Number(untilField.value) - view.fromS, view.firstRow, view.rowCount);
  addEventListener("resize", () => zoom(1, 1, 0, 0));
  showWhole();
}
