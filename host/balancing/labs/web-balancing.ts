import { FAULT_KINDS, injectNow } from "../../cluster/faults.js";
import { defineLab, meanOf, quantileOf, setting, sumOf } from "../../cluster/lab.js";
import { type Port, type Process, pick, randomWaitS } from "../../cluster/port.js";
import { timingOf } from "../../coordination/lock/protocol.js";
import { inPair, type WebMessage } from "../web/balancer.js";
import { WEB_POLICIES } from "../web/policies.js";
import { WebServer } from "../web/server.js";

const MEASURED = { baseS: 0.058, criticalS: 1.649, stallS: 3.25 };
// With those times, three servers carry about 25,000 requests a minute.
const SLOT_STEP = 6;
const PATIENCE_S = 5;

/** The host of all clients. Through a balancer they try once. By themselves they try each address in turn. */
class Crowd implements Process<WebMessage> {
  private front: number;
  private readonly addressOf = new Map<string, number>();
  private readonly open = new Map<number, (isOk: boolean) => void>();
  private count = 0;

  constructor(
    private readonly port: Port<WebMessage>,
    private readonly targets: readonly number[],
    private readonly isDirect: boolean,
    private readonly patienceS: number,
  ) {
    [this.front] = targets;
  }

  receive(from: number, message: WebMessage): void {
    if (message.type === "alive") this.front = from;
    else if (message.type === "response") this.open.get(message.number)?.(message.isOk);
  }

  request(address: string, onEnd: (isOk: boolean) => void, untried: readonly number[] = this.targets): void {
    const { port, isDirect } = this;
    const known = this.addressOf.get(address) ?? 0;
    const to = isDirect ? (untried.includes(known) ? known : pick(port, untried)) : this.front;
    const number = ++this.count;
    const end = (isOk: boolean): void => {
      timer.cancel();
      this.open.delete(number);
      if (isOk && isDirect) this.addressOf.set(address, to);
      if (isOk || !isDirect || untried.length === 1) onEnd(isOk);
      else
        this.request(
          address,
          onEnd,
          untried.filter((id) => id !== to),
        );
    };
    const timer = port.after(this.patienceS, () => end(false));
    this.open.set(number, end);
    port.send(to, { type: "request", number, address });
  }
}

export const webBalancing = defineLab({
  name: "web-balancing",
  summary: "Balancers in front of unequal web servers that can stall",
  nodes: setting.whole(3, 1, 30, "Servers. They have 6, 12 and 18 slots, and so on again"),
  settings: {
    policy: setting.choice(Object.keys(WEB_POLICIES) as (keyof typeof WEB_POLICIES)[], "The balancer's"),
    requests: setting.whole(25_000, 1, 5_000_000, "Requests, at random times"),
    duration: setting.seconds(60, 1, 86_400, "Seconds in which they come. On a slow network all times stretch"),
    clients: setting.whole(1500, 1, 1_000_000, "Client addresses"),
    hidden_load: setting.real(
      0,
      0,
      0.9,
      "The share of the last server's slots that other work takes, unknown to the balancer",
    ),
    recovery_s: setting.seconds(3, 0, 1000, "How long a server stalls"),
    front: setting.choice(
      ["balancer", "addresses"],
      "One balancer's address; or the servers' own, among which clients pick and fail over",
    ),
    standby: setting.flag(true, "A second balancer takes the address over"),
    logins: setting.choice(
      ["shared", "local"],
      "A local login is lost when its client moves, and the next request takes twice as long",
    ),
    crash: setting.choice(["none", "balancer", "server"], "What is down for the middle third of the time"),
  },
  tolerates: FAULT_KINDS,
  totals: ["succeeded", "stalls"],
  processes: ({ nodes, front, standby }) => 1 + nodes + (front === "balancer" ? 1 + Number(standby) : 0),
  start(cluster, values) {
    const { secondS } = timingOf(cluster);
    const [host] = cluster.take(1, "clients");
    const balancers = cluster.take(cluster.ids.length - 1 - values.nodes, "balancer");
    const servers = cluster.take(values.nodes, "server");
    const capacities = servers.map((_, place) => SLOT_STEP * (1 + (place % 3)));
    const thresholds = {
      baseS: MEASURED.baseS * secondS,
      criticalS: MEASURED.criticalS * secondS,
      stallS: MEASURED.stallS * secondS,
    };
    const busyS = values.duration * secondS;

    const [lastServer, moved, lives] = [new Map<string, number>(), new Set<string>(), [] as WebServer[]];
    let moves = 0;
    for (const [place, id] of servers.entries()) {
      const arrive = (address: string): boolean => {
        const hasMoved = (lastServer.get(address) ?? id) !== id;
        lastServer.set(address, id);
        if (hasMoved) moved.add(address);
        moves += Number(hasMoved);
        return hasMoved;
      };
      const model = {
        slots: Math.ceil(capacities[place] * (id === servers.at(-1) ? 1 - values.hidden_load : 1)),
        thresholds,
        recoveryS: values.recovery_s * secondS,
        sharesLogins: values.logins === "shared",
      };
      cluster.start<WebMessage>(id, (port) => lives[lives.push(new WebServer(port, model, arrive)) - 1]);
    }
    for (const id of balancers) {
      cluster.start<WebMessage>(id, (port) =>
        inPair(
          port,
          {
            servers,
            capacities,
            thresholds,
            checkEveryS: secondS,
            policy: WEB_POLICIES[values.policy](capacities, port.random),
          },
          balancers,
          [host],
        ),
      );
    }
    const victim = { none: [], balancer: balancers.slice(0, 1), server: servers.slice(-1) }[values.crash];
    cluster.after(busyS / 3, () => injectNow(cluster, { type: "crash", node: victim, duration: busyS / 3 }));

    const responsesS: number[] = [];
    let [sent, ended, isServing] = [0, 0, false];
    cluster.start<WebMessage>(host, (port) => {
      const crowd = new Crowd(
        port,
        balancers.length > 0 ? balancers : servers,
        balancers.length === 0,
        PATIENCE_S * secondS,
      );
      // The lab's own stream gives every policy the same requests.
      const next = (): void => {
        const beganS = cluster.nowS;
        crowd.request(`client ${Math.floor(cluster.random() * values.clients)}`, (isOk) => {
          if (isOk) responsesS.push(cluster.nowS - beganS);
          if (++ended === values.requests) probe();
        });
        if (++sent < values.requests) cluster.after(randomWaitS(cluster, busyS / values.requests), next);
      };
      const probe = (): void =>
        cluster.after(Math.max(secondS, cluster.calmFromS - cluster.nowS), () =>
          crowd.request("last", (isOk) => {
            isServing = isOk;
            if (!isOk) probe();
          }),
        );
      cluster.after(0, next);
      return crowd;
    });
    return {
      busyS,
      crashable: [...balancers, ...servers],
      isDone: () => isServing,
      progress: () => ended,
      finish: () => ({
        response_mean_s: meanOf(responsesS),
        success_rate: responsesS.length / values.requests,
        clients_moved: moved.size,
        stalls: sumOf(lives.map(({ stallCount }) => stallCount)),
        response_p95_s: quantileOf(responsesS, 0.95),
        succeeded: responsesS.length,
        moves,
        logins_lost: values.logins === "local" ? moves : 0,
      }),
    };
  },
});
