import { expect, test } from "vitest";
import { fileWith, motesim } from "../../support/files.js";

const PROBLEM =
  '{"period": 5, "hopLimit": 8, "activeSlot": [1,1,1,3,1,3,5], "tasks": [{"path": [1,3,5], "deadline": 8}, {"path": [3,5], "deadline": 2}]}';

test("schedule prints the peak load and the slots, with null for a task that cannot be served", () => {
  const { status, stdout } = motesim("schedule", fileWith(PROBLEM), "--scheduler", "sat", "--json");
  expect([status, JSON.parse(stdout)]).toEqual([0, { peakLoad: 1, schedule: [[3, 3], null] }]);
});

test("flags override the file, and --set reaches any key", () => {
  const file = fileWith("nodes: 5\narea: 20\npackets: 7\n", "scenario.yaml");
  const { stdout, stderr } = motesim("run", file, "--packets", 3, "--set", "rounds=2", "--json");
  expect([JSON.parse(stdout).generated, stderr]).toEqual([24, ""]);
});

test.each([
  [["rnu"], /Did you mean run/],
  [["run", "--node", "3"], /Did you mean --nodes/],
  [["run", "--nodes", "many"], /nodes is "many"; it must be a whole number from 2/],
  [["run", "--nodes", "10,20"], /Only a sweep takes a list/],
  [["run", "--scheduler", "sad"], /choose from bst, sat, sag/],
  [["run", "--sink", "99"], /sink "99" is not in the network/],
  [["run", "--set", "retries=1"], /did you mean csma.retries/],
  [["run", "missing.yaml"], /cannot read missing.yaml: there is no such file/],
  [["sweep"], /--out/],
  [["compare", "missing"], /cannot read missing/],
  [["schedule", fileWith('{"period": 5,\n"tasks": [}')], /not valid JSON/],
])("%j exits 2 with one message and no stack trace", (words, message) => {
  const { status, stdout, stderr } = motesim(...words);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
