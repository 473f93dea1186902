// The bully election: the highest live id wins. It relies on `delayS`, and takes silence for a crash.

import { NO_TIMER, type Port, type Process, type Timer } from "../cluster/port.js";

export interface BullyMessage {
  readonly type: "election" | "answer" | "coordinator" | "ping" | "pong";
}

const ANSWER_WAIT_IN_DELAYS = 2.5;
// Those who answered need time for their own elections.
const COORDINATOR_WAIT_IN_DELAYS = 3 * ANSWER_WAIT_IN_DELAYS;

export class Bully implements Process<BullyMessage> {
  /** Undefined during an election. */
  leader?: number;
  private isElecting = false;
  private timer: Timer = NO_TIMER;

  /** With `pingEveryS` it checks on the leader by itself; otherwise call `elect`. */
  constructor(
    private readonly port: Port<BullyMessage>,
    private readonly group: readonly number[],
    private readonly onLeader: (leader: number) => void,
    private readonly pingEveryS?: number,
  ) {}

  /** For a group that starts with a leader. */
  follow(leader: number): void {
    [this.leader, this.isElecting] = [leader, false];
    this.timer.cancel();
    if (this.pingEveryS !== undefined && leader !== this.port.id) this.wait(this.pingEveryS, () => this.ping(leader));
  }

  /** `dead` is a process that is known to have failed, and need not be asked. */
  elect(dead?: number): void {
    const { port } = this;
    [this.leader, this.isElecting] = [undefined, true];
    const higher = this.group.filter((id) => id > port.id);
    if (higher.every((id) => id === dead)) {
      this.win();
      return;
    }
    for (const id of higher) port.send(id, { type: "election" });
    this.wait(ANSWER_WAIT_IN_DELAYS * port.delayS, () => this.win());
  }

  receive(from: number, { type }: BullyMessage): void {
    const { port } = this;
    const leads = this.leader === port.id;
    if (type === "election") {
      port.send(from, { type: "answer" });
      if (leads) port.send(from, { type: "coordinator" });
      else if (!this.isElecting) this.elect();
    } else if (type === "answer" && this.isElecting) {
      this.wait(COORDINATOR_WAIT_IN_DELAYS * port.delayS, () => this.elect());
    } else if (type === "coordinator") {
      this.follow(from);
      this.onLeader(from);
    } else if (type === "ping" && leads) port.send(from, { type: "pong" }, true);
    else if (type === "pong" && from === this.leader) this.follow(from);
  }

  private wait(seconds: number, action: () => void): void {
    this.timer.cancel();
    this.timer = this.port.after(seconds, action);
  }

  private ping(leader: number): void {
    this.port.send(leader, { type: "ping" }, true);
    // It may be up and no longer lead, so it is asked like the rest.
    this.wait(ANSWER_WAIT_IN_DELAYS * this.port.delayS, () => this.elect());
  }

  private win(): void {
    this.follow(this.port.id);
    this.onLeader(this.port.id);
    for (const id of this.group) if (id < this.port.id) this.port.send(id, { type: "coordinator" });
  }
}
