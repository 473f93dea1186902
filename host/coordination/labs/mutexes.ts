import { CHANNEL_FAULTS, defineLab, type Lab, meanOf, setting } from "../../cluster/lab.js";
import { type Port, randomWaitS } from "../../cluster/port.js";
import { overReliableChannels } from "../../cluster/reliable.js";
import { sleep, startTask, type Task, waitFor } from "../../cluster/task.js";
import { CentralMutex, LamportMutex, type Mutex, type MutexMessage, RicartAgrawala, TokenRing } from "../mutex.js";
import { type Asked, MutexWatch } from "../watches/mutex.js";

type MutexClass = new (port: Port<MutexMessage>, group: readonly number[]) => Mutex;

function mutexLab(name: string, summary: string, Kind: MutexClass, whoIsAsked: Asked): Lab {
  return defineLab({
    name,
    summary,
    nodes: setting.whole(5, 2, 500, whoIsAsked === "server" ? "Processes, the server included" : "Processes"),
    settings: {
      entries: setting.whole(5, 1, 10_000, "Entries of each process"),
      hold: setting.real(1, 0, 1000, "Time inside, in message delays"),
      think: setting.real(10, 0, 10_000, "Mean time between a release and the next request, in message delays"),
    },
    tolerates: CHANNEL_FAULTS,
    headline: ["messages_per_entry", "wait_mean_s", "time_s", "energy_mj"],
    start(cluster, { nodes, entries, hold, think }) {
      const { ids, delayS } = cluster;
      const users = whoIsAsked === "server" ? ids.slice(1) : ids;
      const watch = new MutexWatch(cluster, nodes, whoIsAsked);
      const waitsS: number[] = [];
      let working = users.length;

      function* work(port: Port<MutexMessage>, mutex: Mutex): Task {
        for (let entry = 0; entry < entries; entry++) {
          yield* sleep(port, randomWaitS(port, think * delayS));
          const askedAtS = cluster.nowS;
          watch.onAsking(port.id);
          yield* waitFor((resume) => mutex.request(resume));
          watch.onEntered(port.id);
          port.note("enter");
          waitsS.push(cluster.nowS - askedAtS);
          yield* sleep(port, hold * delayS);
          watch.onLeft();
          mutex.release();
        }
        working--;
      }

      for (const id of ids) {
        cluster.start(
          id,
          overReliableChannels<MutexMessage>((plain) => {
            const send: typeof plain.send = (to, message) => {
              watch.onSent(id, message);
              plain.send(to, message);
            };
            const mutex = new Kind({ ...plain, send }, ids);
            if (users.includes(id)) startTask(work(plain, mutex));
            return {
              receive(from, message): void {
                watch.onReceived(from, id, message);
                mutex.receive(from, message);
              },
            };
          }),
        );
      }
      return {
        busyS: entries * (think + users.length * (hold + 1)) * delayS,
        isDone: () => working === 0 && (watch.underWay === 0 || whoIsAsked === "nobody"),
        progress: () => waitsS.length,
        finish: () => ({
          entries_made: waitsS.length,
          messages_per_entry: waitsS.length === 0 ? null : cluster.counts.messages / waitsS.length,
          wait_mean_s: meanOf(waitsS),
          most_passes: watch.mostPasses,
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
