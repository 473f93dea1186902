// Totally ordered multicast by Lamport time. It needs reliable ordered channels.

import type { Port, Process } from "../cluster/port.js";
import { LamportClock, type Stamp } from "./clocks.js";
import { StampedQueue } from "./stamped-queue.js";

export type MulticastMessage<Value> =
  | { readonly type: "multicast"; readonly time: number; readonly value: Value }
  | { readonly type: "multicast-ack"; readonly time: number };

export class OrderedMulticast<Value> implements Process<MulticastMessage<Value>> {
  private readonly clock = new LamportClock();
  private readonly queue: StampedQueue<Stamp & { value: Value }>;
  private readonly peers: number[];

  constructor(
    private readonly port: Port<MulticastMessage<Value>>,
    group: readonly number[],
    private readonly deliver: (value: Value, sender: number) => void,
  ) {
    this.peers = group.filter((id) => id !== port.id);
    this.queue = new StampedQueue(this.peers);
  }

  send(value: Value): void {
    const time = this.clock.tick();
    this.queue.add({ time, id: this.port.id, value });
    this.tellAll({ type: "multicast", time, value });
  }

  receive(from: number, message: MulticastMessage<Value>): void {
    const time = this.clock.receive(message.time);
    this.queue.heard({ id: from, time: message.time });
    if (message.type === "multicast") {
      this.queue.add({ time: message.time, id: from, value: message.value });
      this.tellAll({ type: "multicast-ack", time });
    }
    for (let first = this.queue.settledFirst(); first !== undefined; first = this.queue.settledFirst()) {
      this.queue.remove(first.id);
      this.deliver(first.value, first.id);
    }
  }

  private tellAll(message: MulticastMessage<Value>): void {
    for (const peer of this.peers) this.port.send(peer, message);
  }
}
