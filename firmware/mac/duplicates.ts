// A frame whose ack was lost comes again. A sender retries before it moves on, so its last frame is all
// there is to remember. The 8-bit sequence number alone would take a wrapped or rebooted sender's
// new frame for an old one; a digest of the packet tells them apart.

import { sequenceOf, sourceOf } from "../frame/data-frame";

/** The senders heard most recently. Forgetting one can let a duplicate pass, but never loses a packet. */
const SENDERS: i32 = 32;

const sources: usize = memory.data(SENDERS * 4, 4);
const digests: usize = memory.data(SENDERS * 4, 4);
let usedBytes: usize = 0;

function digestOf(frame: usize, packet: usize, length: i32): u32 {
  // FNV-1a.
  let digest: u32 = (0x811c9dc5 ^ sequenceOf(frame)) * 0x01000193;
  for (let at = packet; at < packet + usize(length); at++) digest = (digest ^ load<u8>(at)) * 0x01000193;
  return digest;
}

/** Also records the frame, moving its sender to the front. */
export function isDuplicate(frame: usize, packet: usize, length: i32): bool {
  const source = sourceOf(frame);
  const digest = digestOf(frame, packet, length);
  let carriedSource = source;
  let carriedDigest = digest;
  for (let at: usize = 0; at < usize(SENDERS * 4); at += 4) {
    const heldSource = load<u32>(sources + at);
    const heldDigest = load<u32>(digests + at);
    store<u32>(sources + at, carriedSource);
    store<u32>(digests + at, carriedDigest);
    if (at === usedBytes) {
      usedBytes += 4;
      return false;
    }
    if (heldSource === source) return heldDigest === digest;
    carriedSource = heldSource;
    carriedDigest = heldDigest;
  }
  return false;
}
