import type { Medium } from "../../radio/medium.js";
import { EVERY_CHANNEL, FIRST_CHANNEL } from "../../topology/layout.js";
import { dbToRatio, type LinkTable, NO_LINK } from "../../topology/link-table.js";
import type { Network } from "../network.js";

interface LinkValue {
  readonly gain: number;
  readonly delivery: number;
}

/** A link that events hold at a gain. The latest hold wins, and the model's own value waits underneath. */
interface HeldLink {
  holds: LinkValue[];
  readonly underneath: Map<LinkTable, LinkValue>;
}

/** The one way in which links change during a run. */
export class LinkControl {
  private readonly tables: readonly LinkTable[];
  private readonly held = new Map<number, HeldLink>();

  constructor(
    private readonly network: Network,
    private readonly medium: Medium,
  ) {
    this.tables = [...new Set(network.linksByChannel.slice(FIRST_CHANNEL))];
  }

  /** A change by the model itself: movement, or a measured trace. */
  update(from: number, to: number, gainDb: number, delivery: number, channel: number = EVERY_CHANNEL): void {
    const value = this.linkValue(to, gainDb, delivery);
    this.medium.changeLinksOf(from, () => {
      const held = this.held.get((from << 16) | to);
      for (const table of channel === EVERY_CHANNEL ? this.tables : [this.network.linksByChannel[channel]]) {
        if (held === undefined) table.set(from, to, value.gain, value.delivery);
        else held.underneath.set(table, value);
      }
    });
  }

  /** Keeps a link at a gain, on every channel, until the returned function is called. */
  hold(from: number, to: number, gainDb: number): () => void {
    const value = this.linkValue(to, gainDb, 1);
    this.changeHolds(from, to, (holds) => [...holds, value]);
    return (): void => this.changeHolds(from, to, (holds) => holds.filter((other) => other !== value));
  }

  private changeHolds(from: number, to: number, change: (holds: LinkValue[]) => LinkValue[]): void {
    this.medium.changeLinksOf(from, () => {
      const key = (from << 16) | to;
      const held = this.held.get(key) ?? {
        holds: [],
        underneath: new Map(this.tables.map((table) => [table, currentValue(table, from, to)])),
      };
      held.holds = change(held.holds);
      if (held.holds.length > 0) this.held.set(key, held);
      else this.held.delete(key);
      for (const [table, underneath] of held.underneath) {
        const { gain, delivery } = held.holds.at(-1) ?? underneath;
        table.set(from, to, gain, delivery);
      }
    });
  }

  private linkValue(to: number, gainDb: number, delivery: number): LinkValue {
    return { gain: gainDb < this.network.minGainDb[to] ? 0 : dbToRatio(gainDb), delivery };
  }
}

function currentValue(table: LinkTable, from: number, to: number): LinkValue {
  const link = table.find(from, to);
  return link === NO_LINK ? { gain: 0, delivery: 0 } : { gain: table.gain[link], delivery: table.delivery[link] };
}
