import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { motesim, scratchPath, testNeeding } from "../../support/files.js";
import { pathOf } from "../../support/processes.js";

const tsharkTest = testNeeding("tshark", pathOf("tshark"));
const FIELDS = [
  "frame.time_epoch",
  "wpan.frame_type",
  "wpan.fcs_ok",
  "wpan.src16",
  "_ws.malformed",
  "_ws.expert",
  "frame.protocols",
];

for (const flags of [
  "--packets 10",
  "--packets 10 --radio ieee802154",
  "--packets 10 --payload 7",
  "--packets 10 --payload 116",
  "--app beacon --duration 20",
  "--app saturate --duration 1 --radio ieee802154",
]) {
  tsharkTest(`tshark decodes every frame of ${flags}, with valid checksums`, () => {
    const pcap = scratchPath("air.pcap");
    const row = JSON.parse(
      motesim("run", "--nodes", 10, "--area", 40, ...flags.split(" "), "--pcap", pcap, "--json").stdout,
    );
    const printed = execFileSync(
      "tshark",
      ["-n", "-r", pcap, "-T", "fields", ...FIELDS.flatMap((field) => ["-e", field])],
      { encoding: "utf8", stdio: "pipe" },
    );
    const frames = printed
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t"));
    const data = frames.filter(([, type]) => Number(type) === 1);
    expect(data).toHaveLength(row.frames_sent);
    expect(frames.length > data.length).toBe(flags.includes("ieee802154"));
    expect(
      frames.filter(([, , isSound, , malformed, expert]) => !["1", "True"].includes(isSound) || malformed || expert),
    ).toEqual([]);
    expect(new Set(data.map((frame) => frame[6]))).toEqual(new Set(["wpan:data"]));
    expect(new Set(data.map((frame) => frame[3])).size).toBeGreaterThanOrEqual(9);
    const timesS = frames.map(([time]) => Number(time));
    expect(timesS).toEqual(timesS.toSorted((a, b) => a - b));
  });
}
