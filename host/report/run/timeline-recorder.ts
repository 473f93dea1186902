import { NS_PER_SECOND } from "../../kernel/kernel.js";
import { LIMITS } from "../../kernel/limits.js";
import { RadioState } from "../../kernel/trace.js";
import type { World } from "../../scenario/world.js";
import { LOST_FRAME, MARK_KINDS, type TimelineData } from "./detail.js";

/** Every change of radio state from a given time on, until it has as many as it may hold. */
export class TimelineRecorder {
  /** Nearest the sink first. */
  private readonly nodes: number[];
  private readonly marks = new Map<number, number[]>();
  private readonly state: Uint8Array;
  private readonly lastUs: Float64Array;
  private markCount = 0;
  private fullAtNs?: number;

  constructor(
    private readonly world: World,
    private readonly fromNs: number,
  ) {
    const { network, workload, trace, kernel } = world;
    const depthOf = (node: number): number =>
      network.roles[node].isSink ? 0 : (workload.routes && network.routes.hops[node]) || network.nodeCount;
    this.nodes = [...network.labels.keys()].sort((a, b) => depthOf(a) - depthOf(b)).slice(0, LIMITS.timelineNodes);
    this.state = new Uint8Array(network.nodeCount).fill(RadioState.Off);
    this.lastUs = new Float64Array(network.nodeCount);
    const stopWatching = trace.radioState.subscribe((node, state) => {
      if (kernel.nowNs >= fromNs) this.start(stopWatching, node, state);
      else this.state[node] = state;
    });
  }

  finish(): TimelineData {
    const { kernel, network } = this.world;
    const rows = this.nodes.map((node) => ({
      label: network.labels[node],
      marks: this.marks.get(node) ?? [this.state[node]],
    }));
    const [fromS, untilS, runS] = [this.fromNs, this.fullAtNs ?? kernel.nowNs, kernel.nowNs].map(
      (ns) => ns / NS_PER_SECOND,
    );
    return { fromS, untilS, runS, nodeCount: network.nodeCount, rows };
  }

  private start(stopWatching: () => void, firstNode: number, firstState: RadioState): void {
    const { trace, kernel } = this.world;
    stopWatching();
    for (const node of this.nodes) this.marks.set(node, [this.state[node]]);
    const add = (node: number, kind: number): void => {
      const marks = this.marks.get(node);
      if (marks === undefined) return;
      const nowUs = Math.round((kernel.nowNs - this.fromNs) / 1000);
      marks.push(MARK_KINDS * (nowUs - this.lastUs[node]) + kind);
      this.lastUs[node] = nowUs;
      if (++this.markCount < LIMITS.timelineMarks) return;
      this.fullAtNs = kernel.nowNs;
      for (const unsubscribe of subscriptions) unsubscribe();
    };
    const subscriptions = [trace.radioState.subscribe(add), trace.frameLost.subscribe((node) => add(node, LOST_FRAME))];
    add(firstNode, firstState);
  }
}
