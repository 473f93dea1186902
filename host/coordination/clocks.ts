// Logical time.

export class LamportClock {
  time = 0;

  /** For an event of the process's own, a send included. */
  tick(): number {
    return ++this.time;
  }

  receive(sentAt: number): number {
    this.time = Math.max(this.time, sentAt);
    return this.tick();
  }
}

export interface Stamp {
  readonly time: number;
  readonly id: number;
}

/** The total order: by Lamport time, then by process. */
export function compareStamps(a: Stamp, b: Stamp): number {
  return a.time - b.time || a.id - b.id;
}

export type Vector = readonly number[];

export class VectorClock {
  time: Vector;

  constructor(
    private readonly place: number,
    size: number,
  ) {
    this.time = Array(size).fill(0);
  }

  tick(): Vector {
    this.time = this.time.with(this.place, this.time[this.place] + 1);
    return this.time;
  }

  receive(sentAt: Vector): Vector {
    this.time = this.time.map((own, place) => Math.max(own, sentAt[place]));
    return this.tick();
  }
}

export function happenedBefore(a: Vector, b: Vector): boolean {
  return a.every((time, place) => time <= b[place]) && a.some((time, place) => time < b[place]);
}
