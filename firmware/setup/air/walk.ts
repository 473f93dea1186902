// Random-walk probes. Each mote on the way adds itself, and the last tells the gateway the path.

import { Chance } from "../../abi/planner";
import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { copyBytes, readU16, writeU16 } from "../../os/bytes";
import { randomBelow } from "../../os/random";
import { ownAddress } from "../../routing/rounds";
import { NOBODY } from "../types";
import * as neighbours from "./neighbours";
import * as post from "./post";
import * as tree from "./tree";

const walkHops: i32 = hal.config(Setting.WalkHops);

function randomNeighbourOff(path: usize, end: usize): u32 {
  let chosen = NOBODY;
  let choices: u32 = 0;
  for (let index = 0; index < neighbours.count; index++) {
    const neighbour = neighbours.at(index);
    let isFit = neighbour.beats > 0 && (neighbour.chance >= u32(Chance.Usable) || neighbour.address === tree.parent);
    for (let stop = path; stop < end; stop += 2) isFit = isFit && readU16(stop) !== neighbour.address;
    if (isFit && randomBelow(++choices) === 0) chosen = neighbour.address;
  }
  return chosen;
}

/**
 * Takes a probe a hop further. Where the walk ends here, it leaves a `Walk` in the draft and returns that one's
 * length. A walk that meets a dead end is lost, unless its source has tried often enough to take a short one.
 */
export function extend(mayEndEarly: bool, pathSoFar: usize, pathBytes: i32): i32 {
  if (pathBytes > 2 * walkHops) return 0;
  const probe = post.beginDraft(post.Kind.Probe, ownAddress);
  const path = probe + 2;
  const end = path + usize(pathBytes + 2);
  writeU16(probe, u32(mayEndEarly));
  copyBytes(path, pathSoFar, pathBytes);
  writeU16(end - 2, ownAddress);
  const next = pathBytes < 2 * walkHops ? randomNeighbourOff(path, end) : NOBODY;
  if (next !== NOBODY) post.send(post.draft, i32(end - post.draft), next);
  if (next !== NOBODY || (pathBytes < 2 * walkHops && !mayEndEarly)) return 0;
  copyBytes(post.beginDraft(post.Kind.Walk, ownAddress), path, pathBytes + 2);
  return post.CONTENT + pathBytes + 2;
}
