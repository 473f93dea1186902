import binaryen from "binaryen";
import { describe, expect, test } from "vitest";
import { bundledBytes } from "../../host/flash/images.js";
import { memoryBytesOf } from "../../host/mote/image.js";
import { APPS } from "../../host/scenario/apps/index.js";
import { resolveScenario } from "../../host/scenario/scenario.js";
import { flatten } from "../../host/scenario/settings.js";
import { lineFile, quietRun } from "../support/worlds.js";

const specOf = (settings) => APPS[settings.app ?? "collect"].image(resolveScenario(flatten(settings)));

describe.each(
  [
    {},
    { sync: "none" },
    { app: "beacon" },
    { app: "saturate" },
    { app: "sync", sync: "berkeley" },
    { setup: "air" },
    { setup: "air", scheduler: "dsf", sync: "berkeley" },
    { mac: "ri", traffic: "poisson", setup: "air", sync: "ntp" },
    { mac: "lpl", setup: "air", sync: "ntp" },
    { setup: "air", scheduler: "dsf", sync: "ntp" },
    { setup: "air", scheduler: "tdma", sync: "ntp", traffic: "periodic" },
    // The largest of all.
    { setup: "air", scheduler: "tdma", sync: "ntp" },
  ].map((settings) => [settings]),
)("the image for %j", async (settings) => {
  const bytes = await bundledBytes(specOf(settings));
  const module = new WebAssembly.Module(bytes);
  const parsed = binaryen.readBinaryWithFeatures(bytes, binaryen.Features.MVP);
  const text = parsed.emitText();

  test("is within 16 KiB of wasm and, with a 100-packet buffer, 8 KiB of memory", () => {
    expect(bytes.length).toBeLessThanOrEqual(16_384);
    expect(memoryBytesOf(module, "image")).toBeLessThanOrEqual(8192);
  });

  test("is WebAssembly 1.0 with integers, natural alignment and no allocation", () => {
    expect(parsed.validate()).toBeTruthy();
    expect(text).not.toMatch(/\bf32\b|\bf64\b|memory\.(grow|size)|align=/);
    expect(parsed.getMemoryInfo()).toMatchObject({ initial: 1, max: 1 });
  });

  test("imports only the platform interface", () => {
    expect(new Set(WebAssembly.Module.imports(module).map((item) => `${item.module} ${item.kind}`))).toEqual(
      new Set(["hal function"]),
    );
  });

  test("tells WAMR its memory size, behind a first global that nothing uses", () => {
    const hal = new Proxy({}, { get: () => () => 0 });
    const { exports } = new WebAssembly.Instance(module, { hal });
    expect([exports.__heap_base.value, exports.__data_end.value]).toEqual(
      Array(2).fill(memoryBytesOf(module, "image")),
    );
    const first = binaryen.getGlobalInfo(parsed.getGlobalByIndex(0));
    expect(first).toMatchObject({ mutable: true, type: binaryen.i32 });
    expect(text.split(/[\s()]+/).filter((word) => word === `$${first.name}`)).toHaveLength(1);
  });
});

test.each([
  [28, "ftsp"],
  [7, "ftsp"],
  [16, "ftsp"],
  [116, "ftsp"],
  [29, "none"],
  [28, "ntp"],
])("with payload %i and sync %s, the largest buffer that the host gives 8 KiB really fits", async (payload, sync) => {
  let buffer = 1;
  while (specOf({ payload, sync, buffer: buffer + 1 }).memoryBytes === 8192) buffer++;
  // The far node hands the relay 5 packets more than it can hold, in one long slot, so every record is used.
  const packets = buffer + 5;
  const line = { topology: lineFile(3), scheduler: "bst", slot: 20, clock: { drift_ppm: 0 } };
  const row = await quietRun({ ...line, payload, sync, buffer, packets });
  expect(row).toMatchObject({ overflow: 5, delivered: 2 * packets - 5 });
});

test("a larger buffer gets an image with more memory, and one past a page is refused", async () => {
  const [usual, large] = [await quietRun({}), await quietRun({ buffer: 1900 })];
  expect(usual.overflow).toBeGreaterThan(0);
  expect(large.overflow).toBe(0);
  expect(large.firmware_hash).not.toBe(usual.firmware_hash);
  await expect(quietRun({ buffer: 2500 })).rejects.toThrow(/does not fit a mote's 64 KiB/);
});
