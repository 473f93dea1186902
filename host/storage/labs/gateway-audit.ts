// The gateway's clients. They query all along, and at the end count every stored reading against the sink's spool.

import type { WebMessage } from "../../balancing/web/balancer.js";
import type { Cluster } from "../../cluster/cluster.js";
import { sumOf } from "../../cluster/lab.js";
import { every, type Port, type Process } from "../../cluster/port.js";
import { sleep, type Task } from "../../cluster/task.js";
import type { Cell, LockClient } from "../../coordination/lock/client.js";
import type { ClientMessage } from "../../coordination/lock/protocol.js";
import { Reader, Sessioned } from "../../coordination/lock/uses.js";
import { isRpc, RpcPeer } from "../../coordination/rpc-peer.js";
import { BlockClient, type Peer, type Store } from "../blocks/client.js";
import { blocksOf, GATEWAY_STAGES, manifestFrom, nameOfReading, PATHS, type Total } from "../gateway/protocol.js";
import type { SinkHost } from "../gateway/sink.js";
import { Driver } from "../mapreduce/driver.js";
import { inOneProcess, type Stage } from "../mapreduce/stage.js";
import type { WorkerMessage } from "../mapreduce/worker.js";

export type AuditMessage = ClientMessage | WorkerMessage | WebMessage<string>;

interface Setting {
  readonly cell: Cell;
  readonly store: Store;
  readonly balancer: number;
  readonly endS: number;
  readonly secondS: number;
  sink(): SinkHost;
}

const ADDRESSES = 100;

export class GatewayAudit implements Process<AuditMessage> {
  readonly counts: Record<string, number | null> = {
    acknowledged: null,
    counted: null,
    lost: null,
    duplicated: null,
    queries: 0,
    queries_answered: 0,
  };
  /** The latest answer. */
  totals: readonly Total[] = [];
  isDone = false;
  private readonly peer: Peer;
  private readonly session: Sessioned;
  private body = "[]";
  private queryCount = 0;
  private answerCount = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly port: Port<AuditMessage>,
    private readonly setting: Setting,
  ) {
    this.peer = new RpcPeer(port);
    this.session = new Sessioned(port, setting.cell, (client) => this.audit(client));
    every(port, setting.secondS, () => {
      this.counts.queries = ++this.queryCount;
      port.send(setting.balancer, {
        type: "request",
        number: this.queryCount,
        address: `client ${Math.floor(port.random() * ADDRESSES)}`,
      });
    });
  }

  receive(from: number, message: AuditMessage): void {
    if (isRpc(message)) this.peer.receive(from, message as WorkerMessage);
    else if (message.type !== "response") this.session.receive(from, message as ClientMessage);
    else if (message.body !== undefined) {
      this.counts.queries_answered = ++this.answerCount;
      if (message.body !== this.body) [this.body, this.totals] = [message.body, JSON.parse(message.body)];
    }
  }

  private *audit(client: LockClient): Task {
    const {
      cluster,
      port,
      setting: { store, endS, secondS, sink },
    } = this;
    do yield* sleep(port, secondS);
    while (cluster.nowS <= Math.max(endS, cluster.calmFromS) || sink().keptCount < sink().spool.length);
    const manifest = manifestFrom((yield* new Reader(client).read(PATHS.manifest)) ?? "");
    const each = (yield* new Driver(this.peer, new BlockClient(this.peer, store)).run(
      "each",
      blocksOf(manifest),
      "balanced",
    )) as Total[];
    const { spool } = sink();
    const countOf = new Map(each.map(({ of, count }) => [of, count]));
    const names = new Set(spool.map(nameOfReading));
    const lost = [...names].filter((name) => !countOf.has(name)).length;
    const counted = sumOf(countOf.values());
    const duplicated = counted - (names.size - lost);
    Object.assign(this.counts, { acknowledged: names.size, counted, lost, duplicated });
    cluster.check(
      lost === 0 && duplicated === 0,
      `of ${names.size} acknowledged readings, ${lost} are lost and ${duplicated} counted again`,
    );

    const due = JSON.stringify(inOneProcess([GATEWAY_STAGES.get("totals") as Stage], spool));
    while (this.body !== due) yield* sleep(port, secondS);
    this.isDone = true;
  }
}
