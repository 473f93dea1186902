// The faults that a seed picks. Each has a number and a random stream of its own, so that any can be left out.

import { Random } from "../kernel/random.js";
import type { Cluster } from "./cluster.js";
import { beginFault, CUTS, type Fault, type FaultKind, type FaultType, KIND_OF_FAULT, SIZED } from "./faults.js";
import type { Trial } from "./lab.js";
import { type Port, pick } from "./port.js";

export interface StruckFault {
  readonly number: number;
  description: string;
}

/** What a fault waits for, once its time has come. A number is so many elections. */
type Cue = "nothing" | "leader" | "write" | "message" | number;
type Dice = Pick<Port, "random">;

const HIGHEST_CHANCE = { loss: 0.3, duplication: 0.2, reordering: 0.3 };
const [MOST_EPISODES, MOST_STORMS, LONGEST_STORM] = [20, 3, 8];
const CUES: readonly Cue[] = ["nothing", "nothing", "write", "message"];
// A jump ends the checks that rest on leases, so most seeds have none.
const [KIND_SHARE, CLOCK_JUMP_SHARE] = [0.65, 0.25];
// Of the other processes, which a fault takes along with its victim.
const NARROW_SHARES = [0, 0, 0, 0.3, 1];
const WIDE_SHARES = [0, 0.2, 0.5, 0.9];

const isWide = (type: FaultType): boolean => type !== "crash" && type !== "pause";
const below = (dice: Dice, bound: number): number => Math.floor(dice.random() * bound);
const timeText = (seconds: number): string => `${Number(seconds.toFixed(6))} s`;

function describe({ type, node, one_way, by_s }: Fault, atS: number): string {
  const whom = [node].flat().map((id) => `P${id}`);
  const size = by_s === undefined ? "" : ` by ${timeText(by_s)}`;
  return `${one_way ? "one-way " : ""}${type} of ${whom.join(", ")}${size} at ${timeText(atS)}`;
}

/** A mix of the tolerated kinds, all healed by the end of the trial's busy time. */
export class FaultMix {
  /** In the order of time. */
  readonly struck: StruckFault[] = [];
  private readonly endS: number;
  private readonly longestS: number;
  private count = 0;

  /** With `only`, the faults with other numbers are left out. */
  constructor(
    private readonly cluster: Cluster,
    private readonly trial: Trial,
    tolerated: readonly FaultKind[],
    private readonly only?: readonly number[],
  ) {
    const dice = this.diceFor("fault mix");
    this.endS = trial.busyS;
    this.longestS = this.endS / pick(dice, [4, 4, 16]);
    cluster.calmFromS = Math.max(cluster.calmFromS, this.endS);
    const some = tolerated.filter((kind) => dice.random() < (kind === "clock-jumps" ? CLOCK_JUMP_SHARE : KIND_SHARE));
    const kinds = some.length > 0 ? some : tolerated;
    this.planNoise(kinds);

    const types = (Object.keys(KIND_OF_FAULT) as FaultType[]).filter((type) => kinds.includes(KIND_OF_FAULT[type]));
    if (types.length === 0) return;
    for (let left = 1 + below(dice, MOST_EPISODES); left > 0; left--)
      this.plan(pick(dice, types), dice.random() * this.endS, pick(dice, CUES));
    // A storm unseats the leader, and then each successor as it takes over. That leaves logs that disagree.
    for (let storms = below(dice, MOST_STORMS + 1); storms > 0; storms--) {
      const unseating = types.filter((type) => type !== "echo" && type !== "slow-disk");
      const atS = dice.random() * this.endS;
      for (let nth = unseating.length === 0 ? -1 : 1 + below(dice, LONGEST_STORM); nth >= 0; nth--)
        this.plan(pick(dice, unseating), atS, nth === 0 ? "leader" : nth);
    }
  }

  private diceFor(purpose: string): Dice {
    const stream = new Random(this.cluster.seed, purpose);
    return { random: () => stream.unit() };
  }

  /** Undefined if the next fault is left out. */
  private next(): [number: number, Dice] | undefined {
    const number = ++this.count;
    return (this.only?.includes(number) ?? true) ? [number, this.diceFor(`fault ${number}`)] : undefined;
  }

  private planNoise(kinds: readonly FaultKind[]): void {
    const { network } = this.cluster;
    const calm = network.noise;
    for (const kind of ["loss", "duplication", "reordering"] as const) {
      const [number, dice] = (kinds.includes(kind) && this.next()) || [];
      if (number === undefined || dice === undefined) continue;
      const chance = Math.max(calm[kind], HIGHEST_CHANCE[kind] * dice.random() ** 2);
      network.noise = { ...network.noise, [kind]: chance };
      const description = `${kind} of ${(100 * chance).toPrecision(2)}% of the messages until ${timeText(this.endS)}`;
      this.struck.push({ number, description });
    }
    this.cluster.after(this.endS, () => {
      network.noise = calm;
    });
  }

  private plan(type: FaultType, atS: number, cue: Cue): void {
    const { cluster, trial } = this;
    const [number, dice] = this.next() ?? [];
    if (number === undefined || dice === undefined) return;
    const ids = type === "crash" ? (trial.crashable ?? cluster.ids) : cluster.ids;
    const isStorm = cue === "leader" || typeof cue === "number";
    cluster.after(atS, () => {
      const leader = trial.leader?.();
      const isAtLeader = leader !== undefined && ids.includes(leader) && (cue === "leader" || dice.random() < 0.5);
      const victim = isAtLeader ? leader : pick(dice, ids);
      this.awaitCue(cue, victim, dice, (cued) => {
        if (cluster.nowS >= this.endS) return;
        const share = isStorm && dice.random() < 0.7 ? 0 : pick(dice, isWide(type) ? WIDE_SHARES : NARROW_SHARES);
        const aim = ids.includes(cued) ? cued : victim;
        const group = ids.filter((id) => id === aim || dice.random() < share);
        this.strike(number, type, group, isStorm ? this.endS / 4 : this.spanS(dice), dice);
      });
    });
  }

  /** Protocols go wrong in short moments: between a write and its sync, at a rare message, and as a leader begins. */
  private awaitCue(cue: Cue, victim: number, dice: Dice, strike: (victim: number) => void): void {
    const { cluster } = this;
    let stopWatching = (): void => {};
    const onCue = (id: number): void => {
      stopWatching();
      cluster.after(dice.random() < 0.5 ? 0 : this.momentS(dice), () => strike(id));
    };
    if (cue === "write") stopWatching = cluster.diskOf(victim).written.subscribe(() => onCue(victim));
    else if (cue === "message") {
      const type = pick(dice, [...cluster.sentByType.keys()]);
      stopWatching = cluster.sent.subscribe(({ from, to, message }) => {
        if (message.type === type) onCue(pick(dice, [from, to]));
      });
    } else if (typeof cue === "number") {
      let left = cue;
      stopWatching = cluster.elected.subscribe((id) => {
        if (--left === 0) onCue(id);
      });
    } else strike(victim);
  }

  private momentS(dice: Dice): number {
    return dice.random() * (this.cluster.syncS + 2 * this.cluster.delayS);
  }

  /** Half are long. The others are anything from a blink up. */
  private spanS(dice: Dice): number {
    const [shortestS, longestS] = [this.cluster.delayS, this.longestS];
    return dice.random() < 0.5 ? longestS * dice.random() : shortestS * (longestS / shortestS) ** dice.random();
  }

  private strike(number: number, type: FaultType, group: readonly number[], spanS: number, dice: Dice): void {
    const { cluster, trial } = this;
    const fault: Fault = {
      type,
      node: type === "crash" ? (trial.mayCrash?.(group) ?? group) : group,
      one_way: CUTS.includes(type) && dice.random() < 0.3,
      by_s: SIZED.includes(type) ? this.spanS(dice) / (type === "slow-disk" ? 8 : 1) : undefined,
    };
    const record = { number, description: describe(fault, cluster.nowS) };
    this.struck.push(record);
    const heal = beginFault(cluster, fault);
    if (type === "clock-jump") return;
    let isOver = false;
    const end = (): void => {
      if (isOver) return;
      isOver = true;
      stopWatching();
      record.description += `, until ${timeText(cluster.nowS)}`;
      heal();
    };
    // What was away or held back then meets a leader that has only just begun.
    let electionsLeft = pick(dice, [1, 1, 2, Number.POSITIVE_INFINITY]);
    const stopWatching = cluster.elected.subscribe(() => {
      if (--electionsLeft === 0) cluster.after(this.momentS(dice), end);
    });
    cluster.after(Math.min(spanS, this.endS - cluster.nowS), end);
  }
}
