import type { Kernel } from "../../kernel/kernel.js";
import { RadioState, type Trace } from "../../kernel/trace.js";

const STATE_COUNT = 4;

/** How long each radio has spent in each state. A node's times always add up to the run so far. */
export class RadioTime {
  private readonly closedNs: Float64Array;
  private readonly sinceNs: Float64Array;
  private readonly state: Uint8Array;

  constructor(
    private readonly kernel: Kernel,
    trace: Trace,
    nodeCount: number,
  ) {
    this.closedNs = new Float64Array(nodeCount * STATE_COUNT);
    this.sinceNs = new Float64Array(nodeCount);
    this.state = new Uint8Array(nodeCount).fill(RadioState.Off);
    trace.radioState.subscribe((node, state) => {
      this.closedNs[node * STATE_COUNT + this.state[node]] += kernel.nowNs - this.sinceNs[node];
      this.sinceNs[node] = kernel.nowNs;
      this.state[node] = state;
    });
  }

  spentNs(node: number, state: RadioState): number {
    return (
      this.closedNs[node * STATE_COUNT + state] +
      (this.state[node] === state ? this.kernel.nowNs - this.sinceNs[node] : 0)
    );
  }

  dutyCycle(node: number): number {
    const { nowNs } = this.kernel;
    return nowNs === 0 ? 0 : (this.spentNs(node, RadioState.Listen) + this.spentNs(node, RadioState.Send)) / nowNs;
  }
}
