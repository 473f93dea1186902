import { TracePoint } from "../../kernel/trace.js";

/** The working phase of a run, in true time. Where motes decide it, it is only known as the run goes. */
export class Span {
  /** Infinity while the motes are still setting up. */
  startNs = 0;
  /** For a start after time 0. */
  readonly started = new TracePoint<void>();

  constructor(
    /** Never earlier than the true end until that is settled. */
    public endNs: number,
    /** Its length, by the clock that the motes follow. */
    readonly workingS: number,
  ) {}

  whenStarted(action: () => void): void {
    if (this.startNs === 0) action();
    else this.started.subscribe(action);
  }
}
