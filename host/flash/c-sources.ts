// A module as C, for a board's program.

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import type { Image } from "../mote/image.js";

export const MODULE_FILE = "module.wasm";

// How firmware/ports/src/motesim_wasm2c.c calls each export.
const CALLS: Record<string, [id: string, statement: string]> = {
  _start: ["START", "w2c_mote_0x5Fstart(&mote)"],
  onBoot: ["BOOT", "w2c_mote_onBoot(&mote)"],
  onAlarm: ["ALARM", "w2c_mote_onAlarm(&mote)"],
  onReceive: ["RECEIVE", "w2c_mote_onReceive(&mote, argument)"],
  onSendDone: ["SEND_DONE", "w2c_mote_onSendDone(&mote, argument)"],
  networkTicks: ["NETWORK_TICKS", "*result = (int64_t)w2c_mote_networkTicks(&mote)"],
};

function initialiser(values: ArrayLike<number>, digits: number): string {
  const perLine = 32 / digits;
  const lines = Array.from({ length: Math.ceil(values.length / perLine) }, (_, line) =>
    Array.from(
      { length: Math.min(perLine, values.length - line * perLine) },
      (_, index) => `0x${(values[line * perLine + index] >>> 0).toString(16).padStart(digits, "0")},`,
    ).join(" "),
  );
  return `{\n  ${lines.join("\n  ")}\n}`;
}

function guarded(name: string, body: readonly string[]): string {
  const start = [
    "/* Written by motesim firmware pack. */",
    `#ifndef ${name}`,
    `#define ${name}`,
    "#include <stdint.h>",
  ];
  return [...start, "", ...body, "#endif\n"].join("\n");
}

function moduleHeader({ bytes, memoryBytes, flashable }: Image, translated: string): string {
  const cases = WebAssembly.Module.exports(flashable)
    .filter(({ name }) => Object.hasOwn(CALLS, name))
    .map(({ name }) => {
      const [id, statement] = CALLS[name];
      // A handler may leave out the argument that it has no use for.
      const takesNone = translated.includes(`w2c_mote_${name}(w2c_mote* instance)`);
      return `  case MOTESIM_EXPORT_${id}: ${takesNone ? statement.replace(", argument", "") : statement}; break;`;
    });
  return guarded("MOTESIM_MODULE_H", [
    `#define MOTESIM_MEMORY_BYTES ${memoryBytes}u`,
    `#define MOTESIM_MODULE_CRC 0x${crc32(bytes).toString(16)}u`,
    `#define MOTESIM_TABLE_SIZE ${/wasm_rt_allocate_funcref_table\([^,]+, (\d+)/.exec(translated)?.[1] ?? 0}`,
    ["#define MOTESIM_EXPORT_CASES", ...cases].join(" \\\n"),
    "",
    `__attribute__((aligned(4), unused)) static const uint8_t motesim_module[${bytes.length}] = ${initialiser(bytes, 2)};`,
  ]);
}

/** For a board without the loader. The index is the mote's address. */
export function configsHeader(configs: readonly Int32Array[]): string {
  return guarded("MOTESIM_CONFIGS_H", [
    ...configs.map((words, address) => `static const uint32_t motesim_config_${address}[] = ${initialiser(words, 8)};`),
    "",
    "__attribute__((unused)) static const struct { const uint32_t *words; uint32_t count; } motesim_configs[] = {",
    ...configs.map((words, address) => `  {motesim_config_${address}, ${words.length}},`),
    "};",
  ]);
}

/** By file name: the module itself, a header that holds it, and its translation by wasm2c. */
export async function moduleSourcesOf(image: Image): Promise<Record<string, Uint8Array | string>> {
  const directory = await mkdtemp(join(tmpdir(), "motesim-"));
  try {
    await writeFile(join(directory, MODULE_FILE), image.bytes);
    const wasm2c = createRequire(import.meta.url).resolve("wabt/bin/wasm2c");
    const words = [wasm2c, MODULE_FILE, "-n", "mote", "--no-debug-names", "-o", "motesim_translated.c"];
    await promisify(execFile)(process.execPath, words, { cwd: directory });
    const translated = await readFile(join(directory, "motesim_translated.c"), "utf8");
    return {
      [MODULE_FILE]: image.bytes,
      "motesim_module.h": moduleHeader(image, translated),
      "motesim_translated.h": await readFile(join(directory, "motesim_translated.h")),
      // The glue includes it, so a build system must not take it for a source of its own.
      "motesim_translated.inc": translated,
    };
  } finally {
    await rm(directory, { recursive: true });
  }
}
