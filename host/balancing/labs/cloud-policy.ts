import { FAULT_KINDS } from "../../cluster/faults.js";
import { defineLab, meanOf, setting, sumOf } from "../../cluster/lab.js";
import { pick, randomWaitS } from "../../cluster/port.js";
import { sleep, startTask, type Task } from "../../cluster/task.js";
import { timingOf } from "../../coordination/lock/protocol.js";
import type { RpcMessage } from "../../coordination/rpc.js";
import { RpcPeer } from "../../coordination/rpc-peer.js";
import {
  CLOUD_POLICIES,
  type CloudPolicy,
  REQUEST_KINDS,
  RESOURCE_CLASSES,
  type RequestKind,
  type ResourceClass,
} from "../cloud/policies.js";

interface Work {
  readonly kind: RequestKind /** On an ordinary resource. */;
  readonly sizeS: number;
}
interface Order extends Work {
  onEnd(startedAt: number): void;
}
type Spoken = RpcMessage<Work, boolean>;

const MEAN_SIZE_S = 10;

/** Serves requests in their order. What a resource refuses or loses goes back to the head of the line. */
class Broker {
  readonly peer: RpcPeer<Work, boolean>;
  private readonly line: Order[] = [];
  private readonly resources: { id: number; kind: ResourceClass; used: number }[];

  constructor(
    peer: RpcPeer<Work, boolean>,
    resources: readonly (readonly [number, ResourceClass])[],
    private readonly policy: CloudPolicy,
  ) {
    this.peer = peer;
    this.resources = resources.map(([id, kind]) => ({ id, kind, used: 0 }));
  }

  submit(order: Order): void {
    this.line.push(order);
    this.dispatch();
  }

  private dispatch(): void {
    while (this.line.length > 0) {
      const resource = this.policy(
        this.line[0].kind,
        this.resources.filter(({ kind, used }) => used < kind.slots),
      );
      if (resource === undefined) return;
      startTask(this.place(this.line.shift() as Order, resource));
    }
  }

  private *place(order: Order, resource: Broker["resources"][number]): Task {
    const { peer } = this;
    const startedAt = peer.port.now();
    resource.used++;
    if (yield* peer.call(resource.id, { kind: order.kind, sizeS: order.sizeS })) order.onEnd(startedAt);
    else {
      this.line.unshift(order);
      this.dispatch();
      // The slot rests, so that others are tried first.
      yield* sleep(peer.port, 100 * peer.tripS);
    }
    resource.used--;
    this.dispatch();
  }
}

export const cloudPolicy = defineLab({
  name: "cloud-policy",
  summary: "A pool of policies against first come, first served, over four classes of resource",
  nodes: setting.whole(8, 1, 200, "Resources, of each class in turn"),
  settings: {
    policy: setting.choice(
      ["pool", "fcfs"],
      "By the request's class, performance or cost first; or any free resource. Both then take the least used",
    ),
    requests: setting.whole(500, 1, 1_000_000, "Requests, heavy in data, visits or storage"),
    load: setting.real(0.8, 0.01, 3, "The work that comes, as a share of what the slots could do at ordinary speed"),
  },
  tolerates: FAULT_KINDS,
  processes: ({ nodes }) => 1 + nodes,
  start(cluster, { nodes, policy, requests, load }) {
    const meanSizeS = MEAN_SIZE_S * timingOf(cluster).secondS;
    const [brokerId] = cluster.take(1, "broker");
    const resources = Array.from({ length: nodes }, (_, place): [number, ResourceClass] => {
      const kind = RESOURCE_CLASSES[place % RESOURCE_CLASSES.length];
      return [cluster.take(1, kind.name)[0], kind];
    });
    const slots = sumOf(resources.map(([, kind]) => kind.slots));
    const gapS = meanSizeS / (load * slots);
    const [waitsS, timesS] = [[] as number[], [] as number[]];
    let [busySlotS, cost, endS] = [0, 0, 0];

    for (const [id, { slots: own, speed, price }] of resources) {
      cluster.start<Spoken>(id, (port) => {
        let used = 0;
        return new RpcPeer<Work, boolean>(port, function* ({ kind, sizeS }): Task<boolean> {
          if (used === own) return false;
          used++;
          yield* sleep(port, sizeS / speed[kind]);
          [used, busySlotS, cost] = [used - 1, busySlotS + sizeS / speed[kind], cost + (price * sizeS) / speed[kind]];
          return true;
        });
      });
    }
    cluster.start<Spoken>(brokerId, (port) => {
      const broker = new Broker(new RpcPeer(port), resources, CLOUD_POLICIES[policy]);
      const arrive = (count: number): void => {
        const cameAt = port.now();
        const onEnd = (startedAt: number): void => {
          waitsS.push(startedAt - cameAt);
          timesS.push(port.now() - cameAt);
          endS = cluster.nowS;
        };
        broker.submit({ kind: pick(cluster, REQUEST_KINDS), sizeS: randomWaitS(cluster, meanSizeS), onEnd });
        if (count < requests) cluster.after(randomWaitS(cluster, gapS), () => arrive(count + 1));
      };
      cluster.after(0, () => arrive(1));
      return broker.peer;
    });
    return {
      busyS: requests * gapS * Math.max(1, load) + meanSizeS,
      crashable: resources.map(([id]) => id),
      isDone: () => timesS.length === requests,
      progress: () => timesS.length,
      finish: () => ({
        utilisation: endS === 0 ? null : busySlotS / (slots * endS),
        cost_per_request: cost / requests,
        wait_mean_s: meanOf(waitsS),
        response_mean_s: meanOf(timesS),
      }),
    };
  },
});
