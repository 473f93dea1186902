import { CHANNEL_FAULTS, defineLab, setting } from "../../cluster/lab.js";
import { overReliableChannels } from "../../cluster/reliable.js";
import { InputError } from "../../kernel/errors.js";
import { Bully, type BullyMessage } from "../bully.js";
import { RingElection, type RingMessage } from "../ring-election.js";

const HEADLINE = ["messages", "time_s", "energy_mj"];
const PING_EVERY_DELAYS = 20;
const RESTART_AFTER_DELAYS = 20;

export const bully = defineLab({
  name: "bully",
  summary: "The highest live process bullies the others into following it",
  nodes: setting.whole(5, 3, 500, "Processes, the dead leader included"),
  settings: {
    case: setting.choice(
      ["worst", "best", "second-crash", "restart"],
      "The lowest or the highest survivor notices the leader's death; or, after the worst case, the winner dies before it says so, or the old leader comes back",
    ),
  },
  tolerates: ["crashes"],
  burst: ({ nodes }) => nodes * nodes,
  headline: HEADLINE,
  processes({ nodes, case: which }) {
    if (which === "second-crash" && nodes < 4) throw new InputError("case second-crash needs at least 4 nodes");
    return nodes;
  },
  start(cluster, { nodes, case: which }) {
    const { ids, delayS } = cluster;
    const processes = new Map<number, Bully>();
    const winners = new Set([nodes]);
    const told = new Map<number, number>();
    cluster.stepped.subscribe((id) => {
      const leader = processes.get(id)?.leader;
      cluster.check(
        leader === undefined || leader === (told.get(id) ?? nodes),
        () => `P${id} goes over to P${leader} with no election`,
      );
    });
    const upSinceS = new Map(ids.map((id) => [id, Number.NEGATIVE_INFINITY]));
    let [agreed, mayCrashWinner, awaitsRestart] = [
      undefined as number | undefined,
      which === "second-crash",
      which === "restart",
    ];
    const review = (): void => {
      const up = ids.filter((id) => cluster.isUp(id));
      agreed = up.every((id) => processes.get(id)?.leader === up.at(-1)) ? up.at(-1) : undefined;
    };
    const onLeader = (id: number, leader: number): void => {
      told.set(id, leader);
      if (leader === id) {
        winners.add(id);
        cluster.elected.emit(id);
      }
      cluster.check(
        leader >= id && winners.has(leader),
        `P${id} follows P${leader}, who is lower or has won no election`,
      );
      if (leader === id && id === nodes - 1 && mayCrashWinner) {
        mayCrashWinner = false;
        cluster.crash(id);
      }
      // One that came up during the election may not have been heard yet.
      const passedOver = ids.find(
        (other) => other > id && cluster.isUp(other) && (upSinceS.get(other) ?? 0) < cluster.nowS - 3 * delayS,
      );
      cluster.check(leader !== id || passedOver === undefined, `P${id} takes the lead although P${passedOver} is up`);
      review();
    };
    cluster.switched.subscribe((id, isUp) => {
      if (isUp) upSinceS.set(id, cluster.nowS);
      agreed = undefined;
      cluster.after(0, review);
    });

    // Faults are planned after the start, and only they make it worth watching the leader.
    cluster.after(0, () => {
      const pingEveryS = cluster.calmFromS > 0 ? PING_EVERY_DELAYS * delayS : undefined;
      for (const id of ids) {
        cluster.start<BullyMessage>(id, (port) => {
          const process = new Bully(
            port,
            ids,
            (leader) => {
              if (leader === id) port.note("leads");
              onLeader(id, leader);
            },
            pingEveryS,
          );
          if (processes.has(id)) port.after(0, () => process.elect());
          else process.follow(nodes);
          processes.set(id, process);
          return process;
        });
      }
      cluster.crash(nodes);
      processes.get(which === "best" ? nodes - 1 : 1)?.elect(nodes);
    });
    if (awaitsRestart) {
      cluster.after(RESTART_AFTER_DELAYS * delayS, () => {
        awaitsRestart = false;
        cluster.restart(nodes);
      });
    }
    const sent = (type: string): number => cluster.sentByType.get(type) ?? 0;
    return {
      busyS: 10 * PING_EVERY_DELAYS * delayS,
      leader: () => agreed,
      isDone: () => agreed !== undefined && !awaitsRestart,
      // An election is one step.
      progress: () => Number(agreed !== undefined),
      finish: () => ({
        leader: agreed ?? null,
        election_messages: sent("election"),
        answer_messages: sent("answer"),
        coordinator_messages: sent("coordinator"),
      }),
    };
  },
});

export const ringElection = defineLab({
  name: "ring-election",
  summary: "Chang and Roberts' election, round a ring",
  nodes: setting.whole(5, 2, 5000, "Processes"),
  settings: {
    case: setting.choice(
      ["several", "worst", "best"],
      "Random processes start at once, on a shuffled ring; or only the winner's successor starts; or only the winner",
    ),
  },
  tolerates: CHANNEL_FAULTS,
  headline: HEADLINE,
  start(cluster, { nodes, case: which }) {
    const places = new Map(cluster.ids.map((id) => [id, which === "several" ? cluster.random() : id]));
    const ring = cluster.ids.sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0));
    const starters = {
      several: ring.filter((_, place) => place < 2 || cluster.random() < 0.3),
      worst: [1],
      best: [nodes],
    }[which];
    const leaders = new Map<number, number>();
    for (const [place, id] of ring.entries()) {
      cluster.start(
        id,
        overReliableChannels<RingMessage>((port) => {
          const process = new RingElection(port, ring[(place + 1) % nodes], (leader) => {
            cluster.check(leader === nodes, `P${id} takes P${leader} for the leader`);
            cluster.check(!leaders.has(id), `P${id} hears of its leader twice`);
            if (leader === id) port.note("leads");
            leaders.set(id, leader);
          });
          if (starters.includes(id)) process.elect();
          return process;
        }),
      );
    }
    return {
      busyS: 2 * nodes * cluster.delayS,
      isDone: () => leaders.size === nodes,
      // Three rounds of the ring are the most that any one message leads to.
      progress: () => Math.min(cluster.counts.messages, 3 * nodes * starters.length),
      finish: () => ({ leader: leaders.get(1) ?? null, starters: starters.length }),
    };
  },
});
