import { EVERY_FAULT } from "../../cluster/faults.js";
import { defineLab, meanOf, setting, sumOf } from "../../cluster/lab.js";
import { RpcClient, type RpcMessage, RpcServer } from "../rpc.js";
import { RpcWatch } from "../watches/rpc.js";

type Spoken = RpcMessage<string, number>;

export const rpc = defineLab({
  name: "rpc",
  summary: "Remote calls that never run twice",
  nodes: setting.whole(4, 2, 1000, "The server and its clients"),
  settings: {
    calls: setting.whole(50, 1, 10_000, "Calls of each client"),
    window: setting.whole(4, 1, 1000, "Calls that a client has under way at once"),
    tries: setting.whole(8, 1, 1000, "Unanswered sends after which a client gives a call up"),
    slow_share: setting.real(0.05, 0, 1, "The share of calls that take 20 round trips to run"),
  },
  tolerates: EVERY_FAULT,
  headline: ["messages", "time_s", "answered", "unknown"],
  start(cluster, { nodes, calls, window, tries, slow_share }) {
    const [server] = cluster.take(1, "server");
    const tripS = 2 * (cluster.delayS + cluster.syncS);
    /** By request, its place among the runs, which is also its result. */
    const runs = new Map<string, number>();
    const servers: RpcServer<string, number>[] = [];
    const latenciesS: number[] = [];
    const watch = new RpcWatch(cluster, server);
    let unknown = 0;
    cluster.start<Spoken>(server, (port) => {
      const process = new RpcServer<string, number>(port, (request, done) => {
        cluster.check(!runs.has(request), () => `request ${request} runs twice`);
        watch.onRun(request);
        const result = runs.set(request, runs.size).size - 1;
        port.note(`run ${request}`);
        port.after(port.random() < slow_share ? 20 * tripS : 0, () => done(result));
      });
      servers.push(process);
      return process;
    });
    for (const id of cluster.take(nodes - 1, "client")) {
      cluster.start<Spoken>(id, (port) => {
        const client = new RpcClient<string, number>(port, server, { window, tries });
        let begun = 0;
        const callNext = (): void => {
          if (begun === calls) return;
          const [request, beganS] = [`${id}/${++begun}`, cluster.nowS];
          client.call(request, (outcome) => {
            if (outcome.status === "unknown") unknown++;
            else latenciesS.push(cluster.nowS - beganS);
            cluster.check(
              outcome.status === "unknown" || outcome.result === runs.get(request),
              () => `request ${request} gets another's result`,
            );
            callNext();
          });
        };
        for (let lane = 0; lane < window; lane++) callNext();
        return client;
      });
    }
    return {
      busyS: Math.ceil(calls / window) * (1 + 20 * slow_share) * tripS,
      crashable: [server],
      isDone: () => latenciesS.length + unknown === (nodes - 1) * calls,
      progress: () => latenciesS.length + unknown,
      finish: () => ({
        answered: latenciesS.length,
        unknown,
        executions: runs.size,
        latency_mean_s: meanOf(latenciesS),
        call_messages: cluster.sentByType.get("call") ?? 0,
        status_messages: cluster.sentByType.get("working") ?? 0,
        cached_replies: sumOf(servers.map((one) => one.cachedReplies)),
      }),
    };
  },
});
