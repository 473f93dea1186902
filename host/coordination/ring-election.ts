// Chang and Roberts' election on a ring. It needs reliable ordered channels, and bears no crash.

import type { Port, Process } from "../cluster/port.js";

export interface RingMessage {
  readonly type: "election" | "elected";
  readonly id: number;
}

export class RingElection implements Process<RingMessage> {
  private isParticipant = false;

  constructor(
    private readonly port: Port<RingMessage>,
    private readonly successor: number,
    private readonly onLeader: (leader: number) => void,
  ) {}

  elect(): void {
    if (!this.isParticipant) this.pass("election", this.port.id);
  }

  /** The leader hears of itself last, when the news has gone round. */
  receive(_from: number, { type, id }: RingMessage): void {
    const own = this.port.id;
    if (type === "elected") {
      if (id !== own) this.pass("elected", id);
      this.onLeader(id);
    } else if (id === own) this.pass("elected", id);
    else if (id > own) this.pass("election", id);
    else this.elect();
  }

  private pass(type: RingMessage["type"], id: number): void {
    this.isParticipant = type === "election";
    this.port.send(this.successor, { type, id });
  }
}
