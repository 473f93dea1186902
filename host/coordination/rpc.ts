// Remote calls that run at most once, through lost messages and a server's crash.

import { Fifo } from "../cluster/fifo.js";
import { type Port, type Process, type Timer, withBackoff } from "../cluster/port.js";

/** `unknown`: the server crashed while the call ran, or it could not be reached. It ran once or not at all. */
export type RpcOutcome<Result> = { readonly status: "done"; readonly result: Result } | { readonly status: "unknown" };

export type RpcMessage<Request, Result> =
  /** The client wants nothing more of the calls below `floor`. */
  | {
      readonly type: "call";
      readonly caller: string;
      readonly number: number;
      readonly floor: number;
      readonly request: Request;
    }
  | { readonly type: "working"; readonly caller: string; readonly number: number }
  | { readonly type: "reply"; readonly caller: string; readonly number: number; readonly outcome: RpcOutcome<Result> };

export interface RpcOptions {
  /** How many calls may be under way at once. */
  readonly window?: number;
  /** Sends in a row with no sign of life, after which a call's outcome is unknown. */
  readonly tries?: number;
}

const [FIRST_WAIT_IN_TRIPS, LONGEST_WAIT_IN_TRIPS] = [1.5, 64];

export const floorKeyOf = (caller: string): string => `rpc/${caller}`;
export const outcomeKeyOf = (caller: string, number: number): string => `rpc/${caller}/${number}`;

export class RpcClient<Request, Result> implements Process<RpcMessage<Request, Result>> {
  /** Tells this life's calls from those of an earlier one. */
  private readonly caller: string;
  private readonly underWay = new Map<
    number,
    { silentTries: number; timer?: Timer; onOutcome(outcome: RpcOutcome<Result>): void }
  >();
  private readonly waiting = new Fifo<() => void>();
  private callCount = 0;
  private floor = 1;

  constructor(
    private readonly port: Port<RpcMessage<Request, Result>>,
    private readonly server: number,
    private readonly options: RpcOptions = {},
  ) {
    this.caller = `${port.id}.${Math.floor(port.random() * 2 ** 32)}`;
  }

  call(request: Request, onOutcome: (outcome: RpcOutcome<Result>) => void): void {
    const { port, caller, underWay } = this;
    const { window = 1, tries = Number.POSITIVE_INFINITY } = this.options;
    if (underWay.size >= window) {
      this.waiting.push(() => this.call(request, onOutcome));
      return;
    }
    const number = ++this.callCount;
    const call = { silentTries: 0, onOutcome, timer: undefined as Timer | undefined };
    const tripS = 2 * (port.delayS + port.syncS);
    underWay.set(number, call);
    call.timer = withBackoff(port, FIRST_WAIT_IN_TRIPS * tripS, LONGEST_WAIT_IN_TRIPS * tripS, () => {
      const { floor } = this;
      if (call.silentTries++ < tries) port.send(this.server, { type: "call", caller, number, floor, request });
      else this.end(number, { status: "unknown" });
    });
  }

  receive(_from: number, message: RpcMessage<Request, Result>): void {
    const call = message.caller === this.caller ? this.underWay.get(message.number) : undefined;
    if (call === undefined) return;
    if (message.type === "reply") this.end(message.number, message.outcome);
    else call.silentTries = 0;
  }

  private end(number: number, outcome: RpcOutcome<Result>): void {
    const call = this.underWay.get(number);
    call?.timer?.cancel();
    this.underWay.delete(number);
    while (this.floor <= this.callCount && !this.underWay.has(this.floor)) this.floor++;
    if (this.waiting.size > 0) this.waiting.shift()();
    call?.onOutcome(outcome);
  }
}

export class RpcServer<Request, Result> implements Process<RpcMessage<Request, Result>> {
  cachedReplies = 0;
  private readonly running = new Set<string>();

  constructor(
    private readonly port: Port<RpcMessage<Request, Result>>,
    private readonly handle: (request: Request, done: (result: Result) => void) => void,
  ) {}

  receive(from: number, message: RpcMessage<Request, Result>): void {
    if (message.type !== "call") return;
    const { port } = this;
    const { caller, number, request } = message;
    if (number < this.raiseFloor(caller, message.floor)) return;
    const key = outcomeKeyOf(caller, number);
    const known = port.disk.read<RpcOutcome<Result>>(key);
    if (this.running.has(key)) port.send(from, { type: "working", caller, number });
    else if (known !== undefined) {
      this.cachedReplies++;
      port.send(from, { type: "reply", caller, number, outcome: known });
    } else {
      this.running.add(key);
      // Should the server crash from here on, this is the answer, and the call does not run again.
      this.record(key, { status: "unknown" }, () =>
        this.handle(request, (result) => {
          const outcome = { status: "done", result } as const;
          this.record(key, number < this.raiseFloor(caller, 0) ? undefined : outcome, () => {
            this.running.delete(key);
            port.send(from, { type: "reply", caller, number, outcome });
          });
        }),
      );
    }
  }

  private record(key: string, outcome: RpcOutcome<Result> | undefined, done: () => void): void {
    this.port.disk.write(key, outcome);
    this.port.disk.sync(done);
  }

  /** The floor reaches the disk before the replies below it leave. */
  private raiseFloor(caller: string, floor: number): number {
    const { disk } = this.port;
    const before = disk.read<number>(floorKeyOf(caller)) ?? 1;
    if (floor > before) disk.write(floorKeyOf(caller), floor);
    for (let number = before; number < floor; number++) disk.write(outcomeKeyOf(caller, number), undefined);
    return Math.max(before, floor);
  }
}
