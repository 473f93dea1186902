import { Interface } from "../../../firmware/abi/interface.js";
import type { World } from "../../scenario/world.js";
import type { LoadData } from "./detail.js";

const MAX_COLUMNS = 200;
const MAX_ROWS = 50;

/** The frames aimed at each node, slot by slot, and those sent over each link. */
export class LoadRecorder {
  private readonly framesByNode = new Map<number, Float64Array>();
  private readonly framesByLink = new Map<number, number>();
  private readonly unitsPerColumn: number;
  private readonly columnCount: number;

  constructor(private readonly world: World) {
    const { workload, trace, network } = world;
    const unitCount = workload.span.workingS / (workload.slotS ?? 1);
    this.unitsPerColumn = Math.ceil(unitCount / MAX_COLUMNS - 1e-9);
    this.columnCount = Math.ceil(unitCount / this.unitsPerColumn - 1e-9);
    // Scaled to the run's true length, since slots follow a crystal.
    const { span } = workload;
    const columnOf = (timeNs: number): number =>
      Math.floor(((timeNs - span.startNs) / (span.endNs - span.startNs)) * (unitCount / this.unitsPerColumn));
    const count = (node: number, startNs: number): void => {
      const frames = this.framesByNode.get(node) ?? new Float64Array(this.columnCount);
      this.framesByNode.set(node, frames);
      frames[Math.min(this.columnCount - 1, columnOf(startNs))]++;
    };
    trace.frameStart.subscribe(({ sender, destination, startNs }) => {
      if (destination >= network.nodeCount || startNs < span.startNs) return;
      count(destination, startNs);
      this.framesByLink.set(
        (sender << 16) | destination,
        (this.framesByLink.get((sender << 16) | destination) ?? 0) + 1,
      );
    });
    if (!workload.offer.isBroadcast) return;
    trace.frameReceived.subscribe((node, { destination, startNs }) => {
      if (destination === Interface.BroadcastAddress) count(node, startNs);
    });
  }

  /** [from, to, frames]. */
  links(): [number, number, number][] {
    return [...this.framesByLink].map(([link, frames]) => [link >>> 16, link & 0xffff, frames]);
  }

  finish(): LoadData {
    const { network, workload } = this.world;
    const rows = [...this.framesByNode]
      .map(([node, frames]) => ({ node, frames, total: frames.reduce((a, b) => a + b) }))
      .sort((a, b) => b.total - a.total || a.node - b.node)
      .slice(0, MAX_ROWS)
      .map(({ node, frames }) => ({ label: network.labels[node], frames: [...frames] }));
    const { unitsPerColumn, columnCount } = this;
    return {
      unit: workload.slotS === undefined ? "second" : "slot",
      unitsPerColumn,
      columnCount,
      loadedNodeCount: this.framesByNode.size,
      rows,
    };
  }
}
