import { FIRST_CHANNEL, LAST_CHANNEL } from "../topology/layout.js";
import type { LinkTable } from "../topology/link-table.js";

const SILENT = 0;

/** The air: which frames are on it, and their summed power at each node, channel by channel. */
export class Medium {
  /** By node, the channel that it is listening on, or 0. The radios keep this up. */
  readonly listeningOn: Uint8Array;
  /** The listeners that the last `begin` or `end` found: their nodes, links and received powers. */
  readonly reachedNode: Uint16Array;
  readonly reachedLink: Int32Array;
  readonly reachedAw: Float64Array;
  private readonly airByChannel: Float64Array[] = [];
  private readonly sendingOn: Uint8Array;
  private readonly sendingAw: Float64Array;

  private readonly changesAfterFrame = new Map<number, (() => void)[]>();

  /** Channels may share a table. */
  constructor(private readonly linksByChannel: readonly LinkTable[]) {
    const { nodeCount } = linksByChannel[FIRST_CHANNEL];
    this.listeningOn = new Uint8Array(nodeCount);
    this.reachedNode = new Uint16Array(nodeCount);
    this.reachedLink = new Int32Array(nodeCount);
    this.reachedAw = new Float64Array(nodeCount);
    this.sendingOn = new Uint8Array(nodeCount);
    this.sendingAw = new Float64Array(nodeCount);
    for (let channel = 0; channel <= LAST_CHANNEL; channel++) {
      this.airByChannel.push(new Float64Array(channel < FIRST_CHANNEL ? 0 : nodeCount));
    }
  }

  linksOn(channel: number): LinkTable {
    return this.linksByChannel[channel];
  }

  /** Runs a change to a sender's links now or, since a frame keeps the links that it began with, as that ends. */
  changeLinksOf(sender: number, change: () => void): void {
    if (!this.isSending(sender)) change();
    else this.changesAfterFrame.set(sender, [...(this.changesAfterFrame.get(sender) ?? []), change]);
  }

  /** By node, the power of all frames on the channel, asleep or not. */
  airOn(channel: number): Float64Array {
    return this.airByChannel[channel];
  }

  isSending(node: number): boolean {
    return this.sendingOn[node] !== SILENT;
  }

  /** Returns how many listeners the frame reaches. */
  begin(sender: number, channel: number, powerAw: number): number {
    this.sendingOn[sender] = channel;
    this.sendingAw[sender] = powerAw;
    return this.spread(sender, channel, 1);
  }

  /** Returns how many listeners the frame was reaching. */
  end(sender: number): number {
    const channel = this.sendingOn[sender];
    this.sendingOn[sender] = SILENT;
    const reached = this.spread(sender, channel, -1);
    if (this.changesAfterFrame.size > 0) {
      for (const change of this.changesAfterFrame.get(sender) ?? []) change();
      this.changesAfterFrame.delete(sender);
    }
    return reached;
  }

  private spread(sender: number, channel: number, sign: number): number {
    const { listeningOn, reachedNode, reachedLink, reachedAw } = this;
    const { start, end, target, gain } = this.linksOn(channel);
    const air = this.airByChannel[channel];
    const powerAw = this.sendingAw[sender];
    let reached = 0;
    for (let link = start[sender], last = end[sender]; link < last; link++) {
      const node = target[link];
      const receivedAw = Math.floor(powerAw * gain[link]);
      air[node] += sign * receivedAw;
      if (listeningOn[node] !== channel) continue;
      reachedNode[reached] = node;
      reachedLink[reached] = link;
      reachedAw[reached++] = receivedAw;
    }
    return reached;
  }
}
