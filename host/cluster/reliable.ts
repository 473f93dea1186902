// Reliable ordered channels over a network that loses, doubles and reorders. They do not outlive a crash.

import { type Message, NO_TIMER, type Port, type Process, type Program, type Timer, withBackoff } from "./port.js";

type Envelope = { readonly type: string; readonly number: number; readonly inner?: Message };

const ACK = "channel-ack";
const [FIRST_WAIT_IN_DELAYS, LONGEST_WAIT_IN_DELAYS] = [3, 100];
const MOST_REPEATS_AT_ONCE = 32;

class Channel {
  sentCount = 0;
  readonly unacked = new Map<number, Envelope>();
  repeater: Timer = NO_TIMER;
  deliveredCount = 0;
  readonly early = new Map<number, Message>();
}

class Channels implements Process<Envelope> {
  process?: Process;
  private readonly byPeer = new Map<number, Channel>();

  constructor(private readonly port: Port<Envelope>) {}

  send(to: number, inner: Message, isOverhead?: boolean): void {
    const channel = this.channelTo(to);
    const envelope = { type: inner.type, number: ++channel.sentCount, inner };
    this.port.send(to, envelope, isOverhead);
    if (channel.unacked.set(envelope.number, envelope).size === 1) this.watch(to, channel);
  }

  receive(from: number, { number, inner }: Envelope): void {
    const channel = this.channelTo(from);
    if (inner === undefined) {
      const before = channel.unacked.size;
      for (let acked = number; channel.unacked.delete(acked); ) acked--;
      if (channel.unacked.size < before) this.watch(from, channel);
      return;
    }
    if (number > channel.deliveredCount) channel.early.set(number, inner);
    for (
      let next = channel.early.get(channel.deliveredCount + 1);
      next;
      next = channel.early.get(channel.deliveredCount + 1)
    ) {
      channel.early.delete(++channel.deliveredCount);
      this.process?.receive(from, next);
    }
    this.port.send(from, { type: ACK, number: channel.deliveredCount }, true);
  }

  private channelTo(peer: number): Channel {
    const channel = this.byPeer.get(peer) ?? new Channel();
    this.byPeer.set(peer, channel);
    return channel;
  }

  private watch(to: number, channel: Channel): void {
    const { port } = this;
    channel.repeater.cancel();
    if (channel.unacked.size === 0) return;
    channel.repeater = withBackoff(
      port,
      FIRST_WAIT_IN_DELAYS * port.delayS,
      LONGEST_WAIT_IN_DELAYS * port.delayS,
      (earlier) => {
        let left = earlier === 0 ? 0 : MOST_REPEATS_AT_ONCE;
        for (const envelope of channel.unacked.values()) {
          if (left-- === 0) break;
          port.send(to, envelope, true);
        }
      },
    );
  }
}

export function overReliableChannels<Spoken extends Message>(program: Program<Spoken>): Program<Envelope> {
  return (port) => {
    const channels = new Channels(port);
    channels.process = program({ ...port, send: (...values) => channels.send(...values) }) as Process;
    return channels;
  };
}
