import { type Port, type Process, randomWaitS } from "../../cluster/port.js";
import type { WebMessage } from "./balancer.js";
import type { Thresholds } from "./policies.js";

export interface ServerModel {
  /** Requests that it works on at once. */
  readonly slots: number;
  readonly thresholds: Thresholds;
  /** How long a stall lasts. */
  readonly recoveryS: number;
  /** Without that, a client who comes from another server must log in again, which takes as long as a request. */
  readonly sharesLogins: boolean;
}

/** A request takes the base time, and on average this share more. */
export const EXTRA_SHARE = 0.5;

interface Waiting {
  readonly from: number;
  readonly number: number;
  readonly address?: string;
  readonly arrivedAt: number;
}

/** A queue with several slots. A response that would take past the limit stalls it, and it then refuses everything. */
export class WebServer implements Process<WebMessage> {
  stallCount = 0;
  private readonly queue: Waiting[] = [];
  private busySlots = 0;
  private stalledUntil = Number.NEGATIVE_INFINITY;

  /** `arrive` hears of each client's request, and says whether its last was at another server. */
  constructor(
    private readonly port: Port<WebMessage>,
    private readonly model: ServerModel,
    private readonly arrive: (address: string) => boolean,
  ) {}

  receive(from: number, message: WebMessage): void {
    if (message.type !== "request") return;
    const request = { from, number: message.number, address: message.address, arrivedAt: this.port.now() };
    if (request.arrivedAt < this.stalledUntil) this.answer(request, false);
    else this.queue.push(request);
    this.startNext();
  }

  private startNext(): void {
    const { port, model } = this;
    const { baseS, stallS } = model.thresholds;
    const request = this.busySlots < model.slots ? this.queue.shift() : undefined;
    if (request === undefined) return;
    const hasMoved = request.address !== undefined && this.arrive(request.address);
    const workS = (baseS + randomWaitS(port, EXTRA_SHARE * baseS)) * (hasMoved && !model.sharesLogins ? 2 : 1);
    if (port.now() + workS - request.arrivedAt > stallS) {
      this.stallCount++;
      this.stalledUntil = port.now() + model.recoveryS;
      port.note("stalls");
      for (const dropped of [request, ...this.queue.splice(0)]) this.answer(dropped, false);
      return;
    }
    this.busySlots++;
    port.after(workS, () => {
      this.busySlots--;
      this.answer(request, true);
      this.startNext();
    });
  }

  private answer({ from, number, address }: Waiting, isOk: boolean): void {
    this.port.send(from, { type: "response", number, isOk }, address === undefined);
  }
}
