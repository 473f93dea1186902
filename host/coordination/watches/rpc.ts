// The invariants of remote calls, judged from their messages and the server's disk.

import type { Cluster } from "../../cluster/cluster.js";
import { floorKeyOf, outcomeKeyOf, type RpcMessage, type RpcOutcome } from "../rpc.js";

type Spoken = RpcMessage<string, unknown>;

/** For a lab whose requests all differ. */
export class RpcWatch {
  private readonly calls = new Map<string, { readonly caller: string; readonly number: number }>();

  constructor(
    private readonly cluster: Cluster,
    private readonly server: number,
  ) {
    const reach = cluster.rareStatesNamed("call_below_the_floor", "call_that_a_crash_cut_off");
    cluster.delivered.subscribe(({ message }) => {
      const call = message as Spoken;
      if (call.type !== "call") return;
      cluster.check(call.floor <= call.number, () => `a client disowns call ${call.number} while it waits for it`);
      this.calls.set(call.request, call);
      reach.call_below_the_floor(this.isBelowSafeFloor(call));
    });
    cluster.posted.subscribe(({ message }) => {
      const reply = message as Spoken;
      if (reply.type !== "reply") return;
      reach.call_that_a_crash_cut_off(reply.outcome.status === "unknown");
      cluster.check(
        this.safeOutcome(reply)?.status === reply.outcome.status || this.isBelowSafeFloor(reply),
        () => `the server replies to call ${reply.number} before its outcome is safely on disk`,
      );
    });
  }

  onRun(request: string): void {
    const call = this.calls.get(request) as Spoken;
    this.cluster.check(
      this.safeOutcome(call) !== undefined || this.isBelowSafeFloor(call),
      () => `request ${request} runs before the disk safely says so, and after a crash runs twice`,
    );
  }

  private safeOutcome({ caller, number }: Spoken): RpcOutcome<unknown> | undefined {
    return this.cluster.diskOf(this.server).readSafe(outcomeKeyOf(caller, number));
  }

  private isBelowSafeFloor({ caller, number }: Spoken): boolean {
    return number < (this.cluster.diskOf(this.server).readSafe<number>(floorKeyOf(caller)) ?? 0);
  }
}
