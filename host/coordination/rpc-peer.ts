import type { Port, Process } from "../cluster/port.js";
import { startTask, type Task, waitFor } from "../cluster/task.js";
import { RpcClient, type RpcMessage, type RpcOutcome, RpcServer } from "./rpc.js";

const TRIES = 4;
const SUSPECT_FOR_TRIPS = 200;

/** A process that calls many others, and may serve them. */
export class RpcPeer<Request, Result> implements Process<RpcMessage<Request, Result>> {
  readonly tripS: number;
  private readonly clients = new Map<number, RpcClient<Request, Result>>();
  private readonly failedAt = new Map<number, number>();
  private readonly server?: RpcServer<Request, Result>;

  constructor(
    readonly port: Port<RpcMessage<Request, Result>>,
    serve?: (request: Request) => Task<Result>,
  ) {
    this.tripS = 2 * (port.delayS + port.syncS);
    if (serve !== undefined) this.server = new RpcServer(port, (request, done) => startTask(serve(request), done));
  }

  /** Undefined if it timed out: it then ran once or not at all. */
  *call<Answer extends Result>(to: number, request: Request): Task<Answer | undefined> {
    const client =
      this.clients.get(to) ?? new RpcClient(this.port, to, { window: Number.POSITIVE_INFINITY, tries: TRIES });
    this.clients.set(to, client);
    const outcome = yield* waitFor<RpcOutcome<Result>>((resume) => client.call(request, resume));
    if (outcome.status === "done") this.failedAt.delete(to);
    else this.failedAt.set(to, this.port.now());
    return outcome.status === "done" ? (outcome.result as Answer) : undefined;
  }

  /** Whether its latest call timed out, not long ago. */
  isSuspect(id: number): boolean {
    return this.port.now() - (this.failedAt.get(id) ?? Number.NEGATIVE_INFINITY) < SUSPECT_FOR_TRIPS * this.tripS;
  }

  /** In the same order, but with the suspects last. */
  likeliestFirst(ids: readonly number[]): number[] {
    return ids.toSorted((a, b) => Number(this.isSuspect(a)) - Number(this.isSuspect(b)));
  }

  receive(from: number, message: RpcMessage<Request, Result>): void {
    if (message.type === "call") this.server?.receive(from, message);
    else this.clients.get(from)?.receive(from, message);
  }
}

/** Tells its messages from those of other modules on the same port. */
export function isRpc(message: { readonly type: string }): boolean {
  return "caller" in message;
}
