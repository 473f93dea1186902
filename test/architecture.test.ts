import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.js";

// Each row may import only from itself and the rows above it.
const ROWS = [
  ["firmware/abi", "host/abi-types"],
  ["firmware/hal"],
  ["firmware/os"],
  ["firmware/frame", "firmware/mac", "firmware/sync", "firmware/routing", "firmware/schedule", "firmware/setup"],
  ["firmware/traffic"],
  ["firmware/apps", "firmware/template"],
  ["host/kernel"],
  ["host/topology"],
  ["host/radio"],
  ["host/mote"],
  ["host/flash"],
  ["host/planning"],
  ["host/cluster"],
  ["host/coordination"],
  ["host/balancing"],
  ["host/storage"],
  ["host/scenario"],
  ["host/report"],
  ["host/experiment"],
  ["host/cli", "host/index", "host/labs"],
];
const EDGE = /^host\/(cli|experiment|flash)\//;

const rowOf = (path) => ROWS.findIndex((row) => row.some((name) => new RegExp(`^${name}([/.]|$)`).test(path)));

const sources = ["firmware", "host"].flatMap((top) =>
  readdirSync(join(ROOT, top), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => join(top, file)),
);
const imports = sources.flatMap((file) =>
  [...readFileSync(join(ROOT, file), "utf8").matchAll(/^(import type )?.*?(?:\bfrom |\bimport\()"([^"$]+)"/gm)].map(
    ([, isType, name]) => ({
      file,
      isType: isType !== undefined,
      isLocal: name.startsWith("."),
      target: name.startsWith(".") ? relative(ROOT, join(ROOT, dirname(file), name)) : name,
    }),
  ),
);

test("every source file has a row", () => {
  expect(sources.filter((file) => rowOf(file) < 0)).toEqual([]);
  expect(imports.length).toBeGreaterThan(sources.length);
});

test("imports only point up", () => {
  expect(imports.filter(({ file, target, isLocal }) => isLocal && rowOf(target) > rowOf(file))).toEqual([]);
});

test("the host takes nothing from the firmware but its abi", () => {
  expect(imports.filter(({ file, target }) => file.startsWith("host/") && /^firmware\/(?!abi\/)/.test(target))).toEqual(
    [],
  );
});

test("files, threads and sockets stay at the edge", () => {
  const inner = imports.filter(
    ({ file, isType }) => !["host/index.ts", "host/labs.ts"].includes(file) && !EDGE.test(file) && !isType,
  );
  expect(inner.filter(({ target }) => target.startsWith("node:") || EDGE.test(target))).toEqual([]);
});
