import type { Trace } from "../../kernel/trace.js";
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
  /** Whether a link has become better at any time, so that there may be paths which the start lacked. */
  hasImproved = false;
  private readonly tables: readonly LinkTable[];
  private readonly held = new Map<number, HeldLink>();

  constructor(
    private readonly network: Network,
    private readonly medium: Medium,
    private readonly trace: Trace,
  ) {
    this.tables = [...new Set(network.linksByChannel.slice(FIRST_CHANNEL))];
  }

  /** A change by the model itself: movement, or a measured trace. */
  update(from: number, to: number, gainDb: number, delivery: number, channel: number = EVERY_CHANNEL): void {
    const value = this.linkValue(to, gainDb, delivery);
    this.medium.changeLinksOf(from, () => {
      const held = this.held.get((from << 16) | to);
      for (const table of channel === EVERY_CHANNEL ? this.tables : [this.network.linksByChannel[channel]]) {
        this.hasImproved ||= isBetter(value, currentValue(table, from, to));
        if (held === undefined) table.set(from, to, value.gain, value.delivery);
        else held.underneath.set(table, value);
      }
    });
  }

  /** Keeps a link at a gain, on every channel, until the returned function is called. */
  hold(from: number, to: number, gainDb: number): () => void {
    const value = this.linkValue(to, gainDb, 1);
    this.hasImproved ||= this.tables.some((table) => isBetter(value, currentValue(table, from, to)));
    this.changeHolds(from, to, (holds) => [...holds, value]);
    this.trace.fault.emit(value, true);
    return (): void => {
      this.changeHolds(from, to, (holds) => holds.filter((other) => other !== value));
      this.trace.fault.emit(value, false);
    };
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

function isBetter(value: LinkValue, before: LinkValue): boolean {
  return value.gain > before.gain || (value.gain > 0 && value.delivery > before.delivery);
}

function currentValue(table: LinkTable, from: number, to: number): LinkValue {
  const link = table.find(from, to);
  return link === NO_LINK ? { gain: 0, delivery: 0 } : { gain: table.gain[link], delivery: table.delivery[link] };
}
