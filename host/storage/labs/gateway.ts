import { Balancer, type WebMessage } from "../../balancing/web/balancer.js";
import { WEB_POLICIES } from "../../balancing/web/policies.js";
import type { Cluster } from "../../cluster/cluster.js";
import { EVERY_FAULT, injectNow } from "../../cluster/faults.js";
import { defineLab, type Field, setting } from "../../cluster/lab.js";
import { CellRig } from "../../coordination/labs/lock/rig.js";
import { timingOf } from "../../coordination/lock/protocol.js";
import { InputError } from "../../kernel/errors.js";
import { backupsInto } from "../gateway/backups.js";
import { GATEWAY_STAGES, type SinkMessage } from "../gateway/protocol.js";
import { type GatewayMessage, GatewayServer } from "../gateway/server.js";
import { SinkHost } from "../gateway/sink.js";
import { watchGateway } from "../watches/gateway.js";
import { type AuditMessage, GatewayAudit } from "./gateway-audit.js";
import { WorkerRig } from "./workers.js";

// In a LAN's seconds.
const [OFFER_EVERY, TOTALS_EVERY, BACKUP_EVERY, REPAIR_EVERY, OUTAGE] = [2, 30, 60, 20, 30];
const CELL = { nodes: 5, shards: 1, proxies: 0 };

/** The primary crashes. Later its successor is cut off, just as it sends a block. */
function stageFailures(cluster: Cluster, primary: () => number | undefined, durationS: number, outageS: number): void {
  cluster.after(durationS / 5, () => injectNow(cluster, { type: "crash", node: primary() ?? [], duration: outageS }));
  cluster.after(durationS / 2, () => {
    const stopWatching = cluster.sent.subscribe(({ from, message }) => {
      if (from !== primary() || (message as { request?: { kind: string } }).request?.kind !== "put") return;
      stopWatching();
      injectNow(cluster, { type: "partition", node: from, duration: outageS });
    });
  });
}

export const gateway = defineLab({
  name: "gateway",
  summary: "From motes' readings to a query's answer, through every module",
  nodes: setting.whole(12, 2, 2000, "Motes, the sink included"),
  settings: {
    case: setting.choice(
      ["faults", "calm"],
      "The primary crashes, and the next is cut off in the middle of a write; or nothing is staged",
    ),
    duration: setting.seconds(180, 10, 86_400, "Seconds in which readings are taken"),
    interval: setting.seconds(10, 0.1, 86_400, "Seconds between a mote's readings"),
    servers: setting.whole(3, 1, 20, "Gateway servers"),
    stores: setting.whole(4, 1, 64, "Workers of the block store"),
    replicas: setting.whole(3, 1, 64, "Copies of a block"),
    block_rows: setting.whole(100, 1, 100_000, "The most readings in a block"),
    policy: setting.choice(Object.keys(WEB_POLICIES) as (keyof typeof WEB_POLICIES)[], "The balancer's"),
    fencing: setting.flag(true, "Blocks carry the generation of the primary's sequencer"),
  },
  tolerates: EVERY_FAULT,
  totals: ["acknowledged", "counted", "lost", "duplicated", "primaries", "fenced_writes", "fail_overs"],
  field: ({ interval, duration }) => ({ intervalS: interval, durationS: duration }),
  processes({ servers, stores, replicas }) {
    if (replicas > stores) throw new InputError(`${replicas} replicas need as many stores, and there are ${stores}`);
    return 3 + servers + stores + CELL.nodes;
  },
  start(cluster, values, field) {
    const { readings, endS } = field as Field;
    const [sinkId] = cluster.take(1, "sink");
    const servers = cluster.take(values.servers, "gateway");
    const store = { workers: cluster.take(values.stores, "store"), copies: values.replicas };
    const [[balancerId], [clientId]] = [cluster.take(1, "balancer"), cluster.take(1, "clients")];
    const { secondS } = timingOf(cluster);
    let backups = 0;
    const cell = new CellRig(cluster, "local", CELL, {
      companionOf: backupsInto(store, BACKUP_EVERY * secondS, () => backups++),
    });
    const workers = new WorkerRig(cluster, store, {
      stages: GATEWAY_STAGES,
      remoteCost: 3,
      costS: cluster.delayS / 100,
      repairEveryS: REPAIR_EVERY * secondS,
    });

    watchGateway(cluster, cell, store);

    let sink: SinkHost;
    cluster.start<SinkMessage>(sinkId, (port) => {
      sink = new SinkHost(port, servers, OFFER_EVERY * secondS, values.block_rows);
      return sink;
    });
    readings.subscribe((reading) => {
      if (!cluster.isUp(sinkId)) return;
      // The radio seldom brings a reading twice, so the network's duplication falls on readings too.
      const isDoubled = cluster.random() < cluster.network.noise.duplication;
      for (let copies = isDoubled ? 2 : 1; copies > 0; copies--) sink.take(reading);
    });
    const gateways = new Map<number, GatewayServer>();
    for (const id of servers) {
      cluster.start<GatewayMessage>(id, (port) => {
        gateways.set(
          id,
          new GatewayServer(port, {
            cell: cell.cellFor(id),
            store,
            totalsEveryS: TOTALS_EVERY * secondS,
            isFenced: values.fencing,
          }),
        );
        return gateways.get(id) as GatewayServer;
      });
    }
    let primaries = 0;
    cluster.noted.subscribe((id, label) => {
      if (label !== "primary") return;
      primaries++;
      cluster.elected.emit(id);
    });
    const capacities = servers.map(() => 1);
    const thresholds = { baseS: 2 * cluster.delayS, criticalS: secondS, stallS: 2 * secondS };
    cluster.start<WebMessage>(
      balancerId,
      (port) =>
        new Balancer(port, {
          servers,
          capacities,
          thresholds,
          checkEveryS: 2 * secondS,
          policy: WEB_POLICIES[values.policy](capacities, port.random),
        }),
    );
    let audit: GatewayAudit;
    cluster.start<AuditMessage>(clientId, (port) => {
      audit = new GatewayAudit(cluster, port, {
        cell: cell.cellFor(clientId),
        store,
        balancer: balancerId,
        endS,
        secondS,
        sink: () => sink,
      });
      return audit;
    });

    const leader = (): number | undefined =>
      servers.find((id) => cluster.isUp(id) && gateways.get(id)?.lock?.holdsLock);
    if (values.case === "faults") stageFailures(cluster, leader, values.duration, OUTAGE * secondS);
    return {
      busyS: endS,
      leader,
      crashable: cluster.ids.filter((id) => id !== clientId),
      isDone: () => audit.isDone,
      progress: () => sink.keptCount,
      longestWaitS: cell.longestWaitS,
      answer: () => audit.totals,
      finish: () => ({
        ...audit.counts,
        primaries,
        fenced_writes: workers.total("fencedPuts"),
        copies_made: workers.total("copiesMade"),
        backups,
        fail_overs: cell.metrics().fail_overs,
      }),
    };
  },
});
