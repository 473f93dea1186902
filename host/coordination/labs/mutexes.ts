import { defineLab, type Lab, meanOf, NETWORK_FAULTS, setting } from "../../cluster/lab.js";
import { type Port, randomWaitS } from "../../cluster/port.js";
import { overReliableChannels } from "../../cluster/reliable.js";
import { sleep, startTask, type Task, waitFor } from "../../cluster/task.js";
import { CentralMutex, LamportMutex, type Mutex, type MutexMessage, RicartAgrawala, TokenRing } from "../mutex.js";

type MutexClass = new (port: Port<MutexMessage>, group: readonly number[]) => Mutex;

/** Nobody can be passed for certain before its request has arrived, so the count starts there. */
interface Waiter {
  unaware: number;
  passes: number;
}

function mutexLab(name: string, summary: string, Kind: MutexClass, whoIsAsked: "all" | "server" | "nobody"): Lab {
  return defineLab({
    name,
    summary,
    nodes: setting.whole(5, 2, 500, whoIsAsked === "server" ? "Processes, the server included" : "Processes"),
    settings: {
      entries: setting.whole(5, 1, 10_000, "Entries of each process"),
      hold: setting.real(1, 0, 1000, "Time inside, in message delays"),
      think: setting.real(10, 0, 10_000, "Mean time between a release and the next request, in message delays"),
    },
    tolerates: NETWORK_FAULTS,
    headline: ["messages_per_entry", "wait_mean_s", "time_s", "energy_mj"],
    start(cluster, { nodes, entries, hold, think }) {
      const { ids, delayS } = cluster;
      const users = whoIsAsked === "server" ? ids.slice(1) : ids;
      const waiters = new Map<number, Waiter>();
      const waitsS: number[] = [];
      let [inside, working, mostPasses, underWay] = [0, users.length, 0, 0];

      function* work(port: Port<MutexMessage>, mutex: Mutex): Task {
        for (let entry = 0; entry < entries; entry++) {
          yield* sleep(port, randomWaitS(port, think * delayS));
          const askedAtS = cluster.nowS;
          waiters.set(port.id, { unaware: { all: nodes - 1, server: 1, nobody: 0 }[whoIsAsked], passes: 0 });
          yield* waitFor((resume) => mutex.request(resume));
          cluster.check(inside === 0, `P${port.id} enters while P${inside} is inside`);
          inside = port.id;
          port.note("enter");
          waitsS.push(cluster.nowS - askedAtS);
          waiters.delete(port.id);
          for (const waiter of waiters.values())
            if (waiter.unaware === 0) mostPasses = Math.max(mostPasses, ++waiter.passes);
          cluster.check(mostPasses < nodes, `a waiter has been passed ${mostPasses} times`);
          yield* sleep(port, hold * delayS);
          inside = 0;
          mutex.release();
        }
        working--;
      }

      for (const id of ids) {
        cluster.start(
          id,
          overReliableChannels<MutexMessage>((plain) => {
            const send: typeof plain.send = (to, message) => {
              underWay++;
              plain.send(to, message);
            };
            const mutex = new Kind({ ...plain, send }, ids);
            if (users.includes(id)) startTask(work(plain, mutex));
            return {
              receive(from, message): void {
                const waiter = waiters.get(from);
                if (message.type === "request" && waiter !== undefined) waiter.unaware--;
                underWay--;
                mutex.receive(from, message);
              },
            };
          }),
        );
      }
      return {
        busyS: entries * (think + users.length * (hold + 1)) * delayS,
        isDone: () => working === 0 && (underWay === 0 || whoIsAsked === "nobody"),
        finish: () => ({
          entries_made: waitsS.length,
          messages_per_entry: waitsS.length === 0 ? null : cluster.counts.messages / waitsS.length,
          wait_mean_s: meanOf(waitsS),
          most_passes: mostPasses,
        }),
      };
    },
  }) as Lab;
}

export const MUTEX_LABS: Lab[] = [
  mutexLab("lamport-mutex", "Mutual exclusion by request, ack and release", LamportMutex, "all"),
  mutexLab("ricart-agrawala", "Mutual exclusion by deferred replies", RicartAgrawala, "all"),
  mutexLab("central-mutex", "Mutual exclusion through one server", CentralMutex, "server"),
  mutexLab("token-ring", "Mutual exclusion by a token that goes round", TokenRing, "nobody"),
];
