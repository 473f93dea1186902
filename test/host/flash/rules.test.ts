import { expect, test } from "vitest";
import loadWabt from "wabt";
import { bundledBytes } from "../../../host/flash/images.js";
import { breachesOf } from "../../../host/flash/rules.js";
import { fileWith, motesim } from "../../support/files.js";

const wabt = await loadWabt();

function moduleOf({ top = "", body = "", version = 1, memoryBytes = 1024 }) {
  const text = `(module ${top} (memory (export "memory") 1 1) (func $boot (export "onBoot") ${body}))`;
  const manifest = [0, 16, 7, ...Buffer.from("motesim"), ...Buffer.from(Uint32Array.of(version, memoryBytes).buffer)];
  return Buffer.concat([wabt.parseWat("test", text, { simd: true }).toBinary({}).buffer, Buffer.from(manifest)]);
}

test.each([
  ["import", { top: '(import "wasi" "fd_write" (func))' }, /"wasi.fd_write": a mote has only/],
  ["import", { top: '(import "hal" "radioSned" (func))' }, /did you mean radioSend/],
  ["allocation", { body: "(drop (memory.grow (i32.const 1)))" }, /memory\.data/],
  ["opcode", { body: "(drop (i32.extend8_s (i32.const 1)))" }, /\(sign_extension\)/],
  ["opcode", { body: "(memory.copy (i32.const 0) (i32.const 0) (i32.const 0))" }, /\(bulk_memory\)/],
  ["interface", { version: 2 }, /interface 2/],
  ["float", { body: "(drop (f32.const 1))" }, /floating point/],
  ["alignment", { body: "(drop (i32.load align=1 (i32.const 1)))" }, /unaligned/],
  ["module", { top: "(start $boot)" }, /start section/],
  ["budget", { memoryBytes: 16_384 }, /16,384 bytes of memory/],
  ["budget", { top: `(data (i32.const 0) "${"x".repeat(17_000)}")` }, /bytes of wasm/],
])("%s is the one rule that case %# breaks", (rule, parts, message) => {
  expect(breachesOf(moduleOf(parts))).toEqual([
    { rule, message: expect.stringMatching(message), isFatal: rule !== "budget" },
  ]);
});

test("text in a module's data is not taken for its code", () => {
  expect(breachesOf(moduleOf({ top: '(data (i32.const 0) "\\" memory.grow f32 align=1 (start ")' }))).toEqual([]);
});

test("check lists every breach and exits 1, or gives the needs and exits 0", async () => {
  const check = (bytes) => motesim("firmware", "check", fileWith(bytes, "module.wasm"));
  const broken = check(moduleOf({ version: 9, body: "(drop (memory.grow (i32.const 1)))" }));
  expect([broken.status, broken.stdout]).toEqual([1, expect.stringMatching(/^interface: .*\nallocation: /m)]);
  expect(check("text")).toMatchObject({ status: 1, stdout: expect.stringMatching(/not valid WebAssembly/) });
  const sound = check(await bundledBytes({ app: "beacon", memoryBytes: 1024 }));
  expect([sound.status, sound.stdout]).toEqual([0, expect.stringMatching(/wasm2c +\d+ KiB +\d+ KiB\nwasm3.*\nwamr/)]);
});
