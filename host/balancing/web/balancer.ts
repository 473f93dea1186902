import { every, type Port, type Process } from "../../cluster/port.js";
import { loadRatioOf, type Thresholds, type WebPolicy } from "./policies.js";

export type WebMessage<Body = unknown> =
  /** A health check has no address. */
  | { readonly type: "request"; readonly number: number; readonly address?: string }
  | { readonly type: "response"; readonly number: number; readonly isOk: boolean; readonly body?: Body }
  /** From a balancer: to its standby that it lives, and to clients that it has the service's address. */
  | { readonly type: "alive" };

export interface BalancerOptions {
  readonly servers: readonly number[];
  readonly capacities: readonly number[];
  readonly policy: WebPolicy;
  readonly thresholds: Thresholds;
  readonly checkEveryS: number;
}

const FAILURES_TO_BE_DOWN = 2;

/** Passes requests on by its policy, and times their answers. Every policy gets the same health checks. */
export class Balancer implements Process<WebMessage> {
  private readonly pool: { capacities: readonly number[]; healthy: number[]; loadRatios: number[] };
  private readonly failures: number[];
  /** In the order of sending. */
  private readonly open = new Map<number, { server: number; sentAt: number; client?: number; number: number }>();
  private count: number;

  constructor(
    private readonly port: Port<WebMessage>,
    private readonly options: BalancerOptions,
  ) {
    const { servers, capacities, checkEveryS } = options;
    this.pool = { capacities, healthy: [...servers.keys()], loadRatios: servers.map(() => 0) };
    this.failures = servers.map(() => 0);
    // Answers to an earlier life must match nothing.
    this.count = Math.floor(port.random() * 2 ** 20) * 2 ** 32;
    every(port, checkEveryS, () => this.check());
  }

  receive(from: number, message: WebMessage): void {
    if (message.type === "request")
      this.forward(this.options.policy(this.pool, message.address ?? ""), message.number, from, message.address);
    else if (message.type === "response") this.settle(message.number, message);
  }

  private forward(server: number, number: number, client?: number, address?: string): void {
    this.open.set(++this.count, { server, sentAt: this.port.now(), client, number });
    this.port.send(
      this.options.servers[server],
      { type: "request", number: this.count, address },
      client === undefined,
    );
  }

  private check(): void {
    for (const [number, { sentAt }] of this.open) {
      if (this.port.now() - sentAt < this.options.thresholds.stallS) break;
      this.settle(number, { type: "response", number, isOk: false });
    }
    for (const server of this.options.servers.keys()) this.forward(server, 0);
  }

  private settle(own: number, response: WebMessage & { type: "response" }): void {
    const {
      port,
      pool,
      failures,
      options: { thresholds },
    } = this;
    const sent = this.open.get(own);
    if (sent === undefined) return;
    this.open.delete(own);
    pool.loadRatios[sent.server] = loadRatioOf(
      response.isOk ? port.now() - sent.sentAt : thresholds.stallS,
      thresholds,
    );
    if (sent.client !== undefined) port.send(sent.client, { ...response, number: sent.number });
    const before = failures[sent.server];
    failures[sent.server] = response.isOk ? 0 : Math.min(FAILURES_TO_BE_DOWN, before + 1);
    if (failures[sent.server] === before) return;
    const healthy = [...failures.keys()].filter((server) => failures[server] < FAILURES_TO_BE_DOWN);
    pool.healthy = healthy.length > 0 ? healthy : [...failures.keys()];
  }
}

const SILENT_CHECKS_TO_TAKE_OVER = 3;

/** One of a pair. The first announces itself all the time, and the standby only while the first is silent. */
export function inPair(
  port: Port<WebMessage>,
  options: BalancerOptions,
  [first, standby]: readonly number[],
  clients: readonly number[],
): Process<WebMessage> {
  const balancer = new Balancer(port, options);
  let heardAt = port.now();
  every(port, options.checkEveryS, () => {
    if (port.id === standby && port.now() - heardAt < SILENT_CHECKS_TO_TAKE_OVER * options.checkEveryS) return;
    for (const to of port.id === first && standby !== undefined ? [standby, ...clients] : clients)
      port.send(to, { type: "alive" }, true);
  });
  return {
    receive(from, message): void {
      if (message.type === "alive") heardAt = port.now();
      balancer.receive(from, message);
    },
  };
}
