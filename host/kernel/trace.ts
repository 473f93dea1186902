import type { TraceEvent } from "../../firmware/abi/interface.js";

type Listener<A, B, C, D> = (a: A, b: B, c: C, d: D) => void;

/** A named place where a model says what happened. Listeners only watch: a run is the same without them. */
export class TracePoint<A, B = void, C = void, D = void> {
  private listeners: readonly Listener<A, B, C, D>[] = [];
  /** Lets a model skip work that only a listener needs. */
  isWatched = false;

  /** Returns the function that unsubscribes. */
  subscribe(listener: Listener<A, B, C, D>): () => void {
    this.setListeners([...this.listeners, listener]);
    return (): void => this.setListeners(this.listeners.filter((other) => other !== listener));
  }

  emit(a: A, b: B, c: C, d: D): void {
    const { listeners } = this;
    for (let index = 0; index < listeners.length; index++) listeners[index](a, b, c, d);
  }

  private setListeners(listeners: readonly Listener<A, B, C, D>[]): void {
    this.listeners = listeners;
    this.isWatched = listeners.length > 0;
  }
}

export enum RadioState {
  /** The mote has no power. */
  Off,
  Sleep,
  Listen,
  Send,
}

/** A frame on the air. The radio reuses the object: copy what you want to keep. */
export interface AirFrame {
  readonly sender: number;
  readonly channel: number;
  readonly powerDbm: number;
  readonly startNs: number;
  /** Without the checksum. */
  readonly length: number;
  /** The first `length` bytes are the frame, and the rest of the last word is zero. */
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  readonly isAck: boolean;
  /** The broadcast address, if it names none. */
  readonly destination: number;
}

/** Nodes are given by address. The time of an event is the kernel's `nowNs`. */
export class Trace {
  /** Node, new state. */
  readonly radioState = new TracePoint<number, RadioState>();
  readonly frameStart = new TracePoint<AirFrame>();
  /** The frame, and how many motes' firmware it was handed to. */
  readonly frameEnd = new TracePoint<AirFrame, number>();
  /** Receiver, frame. */
  readonly frameReceived = new TracePoint<number, AirFrame>();
  /** Receiver, and a frame for it that it was listening to, and lost to other frames or to noise. */
  readonly frameLost = new TracePoint<number, AirFrame>();
  /** Node, then the three arguments of `hal.trace`. */
  readonly firmware = new TracePoint<number, TraceEvent, number, number>();
  /** Node, a copy of the bytes. */
  readonly serial = new TracePoint<number, Uint8Array>();
  /** Node, and the nanoseconds for which its processor has just worked. Only where processor time is on. */
  readonly worked = new TracePoint<number, number>();
  /** Node, and whether it now has power. */
  readonly power = new TracePoint<number, boolean>();
  /** A staged fault other than a loss of power, and whether it is now in force. */
  readonly fault = new TracePoint<object, boolean>();
}
