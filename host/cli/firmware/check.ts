import type { Command } from "commander";
import { readInput } from "../../experiment/files.js";
import { type Needs, needsOf } from "../../flash/needs.js";
import type { Breach } from "../../flash/rules.js";
import { RunError, withCommas } from "../../kernel/errors.js";
import { MANIFEST_SECTION, readWords } from "../../mote/image.js";
import { alignedLines } from "../../report/format.js";

interface Findings {
  readonly wasmBytes: number;
  readonly memoryBytes?: number;
  readonly breaches: Breach[];
  readonly needs: Needs[];
}

function describe(path: string, { wasmBytes, memoryBytes, breaches, needs }: Findings): string {
  const kib = (bytes: number): string => `${withCommas(Math.ceil(bytes / 1024))} KiB`;
  const memory = memoryBytes === undefined ? "" : `, ${withCommas(memoryBytes)} bytes of memory`;
  const table = needs.map(({ runtime, flashBytes, ramBytes }) => [runtime, kib(flashBytes), kib(ramBytes)]);
  return [
    `${path}: ${withCommas(wasmBytes)} bytes of wasm${memory}`,
    ...(table.length === 0
      ? []
      : [
          alignedLines([["Runtime", "Flash", "RAM"], ...table]),
          "These are estimates for a Cortex-M3, without the slots or a radio driver.",
        ]),
    breaches.map(({ rule, message }) => `${rule}: ${message}`).join("\n") || "It keeps every rule.",
  ].join("\n\n");
}

export function defineCheck(command: Command): void {
  command
    .argument("<file>", "A .wasm module")
    .option("--json", "Print the findings as JSON")
    .action(async (path: string, flags: { json?: boolean }) => {
      const bytes = await readInput(path);
      const breaches = (await import("../../flash/rules.js")).breachesOf(bytes);
      const [, memoryBytes] = WebAssembly.validate(bytes)
        ? readWords(new WebAssembly.Module(bytes), MANIFEST_SECTION)
        : [];
      const needs = memoryBytes === undefined ? [] : needsOf(bytes.length, memoryBytes);
      const findings = { wasmBytes: bytes.length, memoryBytes, breaches, needs };
      console.log(flags.json ? JSON.stringify(findings) : describe(path, findings));
      if (breaches.length > 0)
        throw new RunError(`${path} breaks the rules: ${[...new Set(breaches.map(({ rule }) => rule))].join(", ")}`);
    });
}
