import { type Kernel, NS_PER_SECOND } from "../kernel/kernel.js";
import { RadioState, type Trace } from "../kernel/trace.js";
import { MAX_POWER_DBM, MIN_POWER_DBM } from "../radio/radios.js";
import { type Hardware, sendMaAt } from "./hardware.js";

export interface StateTimes {
  readonly off: number;
  readonly sleep: number;
  readonly idle: number;
  readonly listen: number;
  readonly send: number;
}

export interface Drain {
  readonly chargeMc: number;
  readonly poweredNs: number;
}

export interface Usage extends Drain {
  readonly elapsedNs: number;
  readonly radioOnNs: number;
}

/** In millicoulombs, which are mA times seconds. */
export type Charges = Omit<StateTimes, "off"> & { readonly processor: number };

// One node's figures lie side by side, in one cache line. The first four are closed nanoseconds by `RadioState`.
const IDLE_NS = 4;
const SEND_MA_NS = 5;
const SINCE_NS = 6;
const SEND_MA = 7;
const FIELDS = 8;

function usageBetween(from: Usage | undefined, until: Usage): Usage {
  if (from === undefined) return until;
  return {
    chargeMc: until.chargeMc - from.chargeMc,
    elapsedNs: until.elapsedNs - from.elapsedNs,
    poweredNs: until.poweredNs - from.poweredNs,
    radioOnNs: until.radioOnNs - from.radioOnNs,
  };
}

/** Each mote's time and charge in each state. Reading it changes nothing. */
export class EnergyMeter {
  private readonly fields: Float64Array;
  private readonly state: Uint8Array;
  private readonly workedNs: Float64Array;
  private setup?: Usage[];
  private steadyFrom?: Usage[];
  private steadyUntil?: Usage[];

  constructor(
    private readonly kernel: Kernel,
    trace: Trace,
    nodeCount: number,
    readonly hardware: Hardware,
  ) {
    const fields = new Float64Array(nodeCount * FIELDS);
    this.fields = fields;
    this.state = new Uint8Array(nodeCount).fill(RadioState.Off);
    const sendMa = Float64Array.from({ length: MAX_POWER_DBM - MIN_POWER_DBM + 1 }, (_, step) =>
      sendMaAt(hardware, MIN_POWER_DBM + step),
    );
    const wakeUpNs = Math.round(hardware.wakeUpS * NS_PER_SECOND);
    this.workedNs = new Float64Array(nodeCount);
    trace.worked.subscribe((node, spentNs) => {
      this.workedNs[node] += spentNs;
    });
    trace.frameStart.subscribe(({ sender, powerDbm }) => {
      fields[sender * FIELDS + SEND_MA] = sendMa[powerDbm - MIN_POWER_DBM];
    });
    trace.radioState.subscribe((node, state) => {
      const at = node * FIELDS;
      const before = this.state[node];
      const spentNs = kernel.nowNs - fields[at + SINCE_NS];
      fields[at + before] += spentNs;
      if (before === RadioState.Send) fields[at + SEND_MA_NS] += spentNs * fields[at + SEND_MA];
      else if (before === RadioState.Sleep && state === RadioState.Listen)
        fields[at + IDLE_NS] += Math.min(spentNs, wakeUpNs);
      fields[at + SINCE_NS] = kernel.nowNs;
      this.state[node] = state;
    });
  }

  /** They add up to the run so far, exactly. */
  timesNs(node: number): StateTimes {
    const spentNs = (state: RadioState): number => this.fields[node * FIELDS + state] + this.openNs(node, state);
    const idle = this.fields[node * FIELDS + IDLE_NS];
    return {
      off: spentNs(RadioState.Off),
      sleep: spentNs(RadioState.Sleep) - idle,
      idle,
      listen: spentNs(RadioState.Listen),
      send: spentNs(RadioState.Send),
    };
  }

  chargesMc(node: number): Charges {
    const { hardware, fields } = this;
    const { sleep, idle, listen, send } = this.timesNs(node);
    const sendMaNs =
      fields[node * FIELDS + SEND_MA_NS] + this.openNs(node, RadioState.Send) * fields[node * FIELDS + SEND_MA];
    return {
      sleep: (sleep * hardware.sleepMa) / NS_PER_SECOND,
      idle: (idle * hardware.idleMa) / NS_PER_SECOND,
      listen: (listen * hardware.listenMa) / NS_PER_SECOND,
      send: sendMaNs / NS_PER_SECOND,
      processor:
        (sleep * hardware.processorSleepMa +
          (idle + listen + send) * hardware.processorIdleMa +
          this.workedNs[node] * hardware.processorActiveMa) /
        NS_PER_SECOND,
    };
  }

  totalMc(node: number): number {
    const { sleep, idle, listen, send, processor } = this.chargesMc(node);
    return sleep + idle + listen + send + processor;
  }

  usageOf(node: number): Usage {
    const { off, listen, send } = this.timesNs(node);
    return {
      chargeMc: this.totalMc(node),
      elapsedNs: this.kernel.nowNs,
      poweredNs: this.kernel.nowNs - off,
      radioOnNs: listen + send,
    };
  }

  /** What has been used so far is set apart, since it says nothing of how the network runs. */
  endSetup(): void {
    this.setup = this.usages();
  }

  beginSteady(): void {
    this.steadyFrom = this.usages();
  }

  /** Traffic that drains away would make the long run look cheaper than it is. */
  endSteady(): void {
    this.steadyUntil = this.usages();
  }

  /** Since the set-up, if there was one. */
  workingUsageOf(node: number): Usage {
    return usageBetween(this.setup?.[node], this.usageOf(node));
  }

  /** Of the time that stands for the long run: the working phase, unless a part of it was marked. */
  steadyUsageOf(node: number): Usage {
    return usageBetween((this.steadyFrom ?? this.setup)?.[node], this.steadyUntil?.[node] ?? this.usageOf(node));
  }

  private usages(): Usage[] {
    return Array.from(this.state, (_, node) => this.usageOf(node));
  }

  private openNs(node: number, state: RadioState): number {
    return this.state[node] === state ? this.kernel.nowNs - this.fields[node * FIELDS + SINCE_NS] : 0;
  }
}
