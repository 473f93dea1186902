// Puts a scenario's timed events, and a topology file's link updates and movement, on the kernel.

import { InputError } from "../../kernel/errors.js";
import { type Kernel, secondsToNs } from "../../kernel/kernel.js";
import { Random } from "../../kernel/random.js";
import {
  distanceM,
  FIRST_CHANNEL,
  LAST_CHANNEL,
  type LinkUpdate,
  type Movement,
  type Position,
  type Track,
} from "../../topology/layout.js";
import type { Terrain } from "../../topology/terrain.js";
import type { TimedEvent } from "../event-schema.js";
import type { World } from "../world.js";
import { Jammer } from "./jammer.js";
import type { LinkControl } from "./link-control.js";
import { type Leg, Mobility } from "./mobility.js";
import { TrackFollower } from "./track-follower.js";

const ALL_CHANNELS = Array.from({ length: LAST_CHANNEL - FIRST_CHANNEL + 1 }, (_, index) => FIRST_CHANNEL + index);

function replay(kernel: Kernel, links: LinkControl, updates: readonly LinkUpdate[], first: number): void {
  if (first === updates.length) return;
  kernel.at(secondsToNs(updates[first].timeS), () => {
    let next = first;
    for (; updates[next]?.timeS === updates[first].timeS; next++) {
      const { from, to, gainDb, delivery, channel } = updates[next];
      links.update(from, to, gainDb, delivery, channel);
    }
    replay(kernel, links, updates, next);
  });
}

function speedOf({ speed = Number.POSITIVE_INFINITY }: TimedEvent, random: Random): number {
  return Array.isArray(speed) ? random.between(speed[0], speed[1]) : speed;
}

/** One method per type of event. Each looks up what the event names at once, so that mistakes show before the run. */
class Timeline implements Record<TimedEvent["type"], (event: TimedEvent, place: string) => void> {
  private readonly mobility?: Mobility;

  constructor(private readonly world: World) {
    const { kernel, network, links, scenario } = world;
    this.mobility = network.terrain && new Mobility(kernel, network.terrain, links, secondsToNs(scenario.move_step_s));
  }

  followTracks(movement: Movement): void {
    const { tracks } = movement;
    this.at(0, () =>
      this.mobility?.follow(
        [...tracks.keys()],
        (node, from) => new TrackFollower(tracks.get(node) as Track, movement, from),
      ),
    );
  }

  crash(event: TimedEvent, place: string): void {
    for (const node of this.nodesOf(event, place)) {
      this.world.power.crashAt(node, secondsToNs(event.at));
      if (event.until !== undefined) this.world.power.rebootAt(node, secondsToNs(event.until));
    }
  }

  reboot(event: TimedEvent, place: string): void {
    for (const node of this.nodesOf(event, place)) this.world.power.rebootAt(node, secondsToNs(event.at));
  }

  boot(event: TimedEvent, place: string): void {
    for (const node of this.nodesOf(event, place)) this.world.power.startAt(node, secondsToNs(event.at));
  }

  link(event: TimedEvent, place: string): void {
    const [from, to] = [event.from, event.to].map((id) =>
      this.world.network.directory.addressOf(id ?? "", `${place}: node`),
    );
    if (from === to) throw new InputError(`${place}: a link needs two different nodes`);
    for (const [sender, receiver] of event.one_way
      ? [[from, to]]
      : [
          [from, to],
          [to, from],
        ]) {
      this.at(event.at, () =>
        this.at(event.until, this.world.links.hold(sender, receiver, event.gain_db ?? Number.NEGATIVE_INFINITY)),
      );
    }
  }

  cut(event: TimedEvent, place: string): void {
    this.link(event, place);
  }

  jam(event: TimedEvent, place: string): void {
    const { dbm = 0, position, on_s: onS, off_s: offS = 0, until = Number.POSITIVE_INFINITY } = event;
    let receivedDbm = (_node: number): number => dbm;
    if (position !== undefined) {
      const terrain = this.terrainFor(place);
      const [x, y, z = 0] = position;
      receivedDbm = (node): number => dbm + terrain.model.meanGainDb(distanceM({ x, y, z }, terrain.positions[node]));
    }
    const nodes = event.node === undefined ? [...this.world.network.labels.keys()] : this.nodesOf(event, place);
    const jammer = new Jammer(
      this.world.motes.radios,
      nodes,
      event.channel === undefined ? ALL_CHANNELS : [event.channel],
      receivedDbm,
    );
    if (position !== undefined) this.mobility?.afterMoves.add(() => jammer.refresh());
    const pulse = (count: number): void => {
      const startS = event.at + (count === 0 ? 0 : count * ((onS ?? 0) + offS));
      if (startS >= until) return;
      this.at(startS, () => {
        jammer.switchTo(true);
        this.at(Math.min(until, startS + (onS ?? until)), () => jammer.switchTo(false));
        if (onS !== undefined) pulse(count + 1);
      });
    };
    pulse(0);
    this.stage(event);
  }

  move(event: TimedEvent, place: string): void {
    const terrain = this.terrainFor(place);
    const random = new Random(this.world.scenario.seed, place);
    const legsOf = (node: number): Iterator<Leg> =>
      (event.waypoints ?? [])
        .map(([x, y, z = terrain.positions[node].z]) => ({
          to: { x, y, z },
          speedMps: speedOf(event, random),
          pauseS: event.pause_s ?? 0,
        }))
        .values();
    const nodes = this.nodesOf(event, place);
    this.at(event.at, () => this.mobility?.send(nodes, legsOf));
    this.stage(event);
  }

  random_waypoint(event: TimedEvent, place: string): void {
    const { positions } = this.terrainFor(place);
    const { seed } = this.world.scenario;
    const boundOf = (axis: keyof Position, pick: (a: number, b: number) => number): number =>
      positions.map((one) => one[axis]).reduce((a, b) => pick(a, b));
    const [left, right, near, far] = [
      boundOf("x", Math.min),
      boundOf("x", Math.max),
      boundOf("y", Math.min),
      boundOf("y", Math.max),
    ];
    function* legsOf(node: number): Generator<Leg> {
      const random = new Random(seed, `random waypoint/${event.at}/${node}`);
      for (;;) {
        const to = { x: random.between(left, right), y: random.between(near, far), z: positions[node].z };
        yield { to, speedMps: speedOf(event, random), pauseS: event.pause_s ?? 0 };
      }
    }
    const nodes = event.node === undefined ? this.world.network.sources : this.nodesOf(event, place);
    this.at(event.at, () => this.mobility?.send(nodes, legsOf, event.until));
    this.stage(event);
  }

  private stage(event: TimedEvent): void {
    const { fault } = this.world.trace;
    this.at(event.at, () => fault.emit(event, true));
    this.at(event.until, () => fault.emit(event, false));
  }

  private at(timeS: number | undefined, action: () => void): void {
    if (timeS !== undefined && Number.isFinite(timeS)) this.world.kernel.at(secondsToNs(timeS), action);
  }

  private nodesOf(event: TimedEvent, place: string): number[] {
    return this.world.network.directory.addressesOf(event.node ?? [], `${place}: node`);
  }

  private terrainFor(place: string): Terrain {
    const { terrain } = this.world.network;
    if (terrain === undefined)
      throw new InputError(`${place} needs the nodes' positions, and this topology gives only links`);
    return terrain;
  }
}

export function scheduleEvents(world: World): void {
  replay(world.kernel, world.links, world.network.layout.trace?.updates ?? [], 0);
  const timeline = new Timeline(world);
  const { movement } = world.network.layout;
  if (movement !== undefined) timeline.followTracks(movement);
  for (const [index, event] of world.scenario.events.entries()) timeline[event.type](event, `events[${index}]`);
}
