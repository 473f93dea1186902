import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import crc32 from "crc/crc32";
import { describe, expect, test } from "vitest";
import { boardTest, packOf } from "../../support/boards.js";
import { fileWith, motesim, readCsv } from "../../support/files.js";
import { buildFixture, runToEnd, worldOf } from "../../support/worlds.js";

const HOSTILE = ['*/ #error "', "=1+1", "../../up"];
const topology = fileWith(
  `id,x,y\n${HOSTILE.map((id, at) => `"${id.replaceAll('"', '""')}",${5 * at},0`).join("\n")}`,
  "motes.csv",
);

describe("a pack", async () => {
  const pack = packOf("collect", "--topology", topology, "--address", "0x27000", "--family", "0xada52840");
  const read = (...parts) => readFileSync(join(pack, ...parts));
  const world = await worldOf({ topology });
  runToEnd(world);

  test.each([0, 1, 2])("slot %i holds the very module and configuration that the run gives that mote", (address) => {
    const slot = read("slots", `${address}.bin`);
    const { config } = world.motes.all[address];
    const content = Buffer.concat([Buffer.from(config.buffer), world.images[address].bytes]);
    expect(slot.toString("latin1", 0, 8)).toBe("MSLT\x01\0\x01\0");
    expect([8, 12, 16].map((at) => slot.readUInt32LE(at))).toEqual([
      world.images[address].bytes.length,
      config.length,
      8192,
    ]);
    expect(slot.readUInt32LE(20)).toBe(crc32(Buffer.concat([slot.subarray(0, 20), content])));
    expect(slot.subarray(32, 32 + content.length)).toEqual(content);
    expect(read("images", "mote", "module.wasm").equals(world.images[address].bytes)).toBe(true);
  });

  test("the .uf2 file puts the slot at its address", () => {
    const [file, slot] = [read("slots", "1.uf2"), read("slots", "1.bin")];
    const count = file.length / 512;
    for (let index = 0; index < count; index++) {
      const block = file.subarray(512 * index);
      const words = [0, 1, 2, 3, 4, 5, 6, 7, 127].map((word) => block.readUInt32LE(4 * word));
      expect(words).toEqual([
        0x0a324655,
        0x9e5d5157,
        0x2000,
        0x27000 + 256 * index,
        256,
        index,
        count,
        0xada52840,
        0x0ab16f30,
      ]);
      const part = slot.subarray(256 * index, 256 * (index + 1));
      expect(block.subarray(32, 32 + part.length)).toEqual(part);
    }
    expect(count).toBe(Math.ceil(slot.length / 256));
  });

  boardTest("binutils reads the .hex file as the slot", () => {
    execFileSync("arm-none-eabi-objcopy", ["-I", "ihex", "-O", "binary", "slots/2.hex", "back.bin"], { cwd: pack });
    expect(read("back.bin")).toEqual(read("slots", "2.bin"));
  });

  boardTest("its headers compile without the loader, and hold the same bytes", () => {
    const source =
      '#include "motesim_configs.h"\n#include "motesim_module.h"\nconst void *both[] = {motesim_module, motesim_configs[2].words};';
    writeFileSync(join(pack, "user.c"), source);
    execFileSync(
      "arm-none-eabi-gcc",
      ["-c", "-O1", "-Wall", "-Werror", "--specs=picolibc.specs", "-Isrc", "-Iimages/mote", "user.c"],
      { cwd: pack },
    );
    expect(read("user.o").includes(read("images", "mote", "module.wasm"))).toBe(true);
    expect(read("user.o").includes(Buffer.from(world.motes.all[2].config.buffer))).toBe(true);
  });

  test("users' ids reach only nodes.csv, as text", () => {
    expect(
      readCsv(join(pack, "nodes.csv"))
        .map(({ node }) => node)
        .sort(),
    ).toEqual(["'=1+1", HOSTILE[0], HOSTILE[2]].sort());
    expect(read("src", "motesim_configs.h").includes("error")).toBe(false);
  });
});

test("pack replaces only a pack, only with --force, and leaves no old slot", () => {
  const packInto = (out, ...flags) => motesim("firmware", "pack", "beacon", "--area", 10, "--out", out, ...flags);
  const pack = packOf("beacon", "--nodes", 5, "--area", 10);
  expect(packInto(pack, "--nodes", 3).stderr).toMatch(/add --force/);
  expect(packInto(pack, "--nodes", 3, "--force").status).toBe(0);
  expect(existsSync(join(pack, "slots", "4.bin"))).toBe(false);
  expect(packInto(dirname(fileWith("thesis")), "--force").stderr).toMatch(/holds other files/);
});

test("tdma is packed with time for a processor's work", async () => {
  const slot = readFileSync(join(packOf("collect", "--topology", topology, "--scheduler", "tdma"), "slots", "1.bin"));
  const world = await worldOf({ topology, scheduler: "tdma", processor: "wasm2c" });
  expect(slot.includes(Buffer.from(world.power.configOf(1, false).buffer))).toBe(true);
});

test.each([
  [["colect"], /did you mean collect/],
  [["beacon", "--app", "sync"], /disagree/],
  [["beacon", "--address", "7"], /multiple of 256/],
  [["beacon", "--nodes", "2001", "--spacing", "15"], /at most 2,000 nodes/],
])("pack %j is refused", (words, message) => {
  expect(motesim("firmware", "pack", ...words, "--out", join(dirname(fileWith("")), "new"))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a debug build is not packed", async () => {
  const { stderr } = motesim(
    "firmware",
    "pack",
    await buildFixture("misbehave", { debug: true }),
    "--app",
    "beacon",
    "--out",
    join(dirname(fileWith("")), "new"),
  );
  expect(stderr).toMatch(/not flashable: .*without --debug/);
});
