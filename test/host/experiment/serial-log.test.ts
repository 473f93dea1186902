import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { fileWith, motesim, scratchPath } from "../../support/files.js";

function simulated(flags) {
  const capture = scratchPath("serial.bin");
  return { capture, row: JSON.parse(motesim("run", ...flags, "--serial", capture, "--json").stdout) };
}

function logged(...words) {
  const { stdout, stderr, status } = motesim("firmware", "log", ...words);
  return { row: parse(stdout, { columns: true })[0], stderr, status };
}

test.each([
  [["--rounds", 3]],
  [["--setup", "air", "--scheduler", "tdma", "--nodes", 12, "--area", 60]],
  [["--traffic", "walk", "--payload", 12]],
  [["--mac", "lpl", "--traffic", "poisson", "--sync", "pulse", "--duration", 600]],
])("the serial output of a run with %j gives the ledger's figures", (flags) => {
  const { capture, row } = simulated(flags);
  const fromSerial = logged(capture, ...flags).row;
  expect(Object.keys(fromSerial)).toEqual(Object.keys(row));
  for (const column of ["firmware_hash", "generated", "delivered", "late", "yield", "worst_node_yield"])
    expect(fromSerial[column]).toBe(String(row[column]));
  for (const column of ["throughput_pps", "latency_mean_s", "latency_p95_s"])
    expect(fromSerial[column] / row[column]).toBeCloseTo(1, 2);
  expect([fromSerial.energy_mj, fromSerial.link_loss, fromSerial.trace_hash]).toEqual(["", "", ""]);
});

test("a capture that is damaged, cut, doubled or of another scenario is named", () => {
  const flags = ["--rounds", 3];
  const { capture, row } = simulated(flags);
  const bytes = readFileSync(capture);
  const noisy = logged(fileWith(Buffer.concat([Buffer.from("boot v1\r\n"), bytes])), ...flags);
  expect([noisy.row.delivered, noisy.stderr]).toEqual([String(row.delivered), expect.stringMatching(/1 damaged/)]);
  expect(logged(capture, capture, ...flags).row.delivered).toBe(String(row.delivered));
  expect(logged(fileWith(bytes.subarray(0, bytes.length >> 2)), ...flags).stderr).toMatch(/ended early/);
  expect(logged(fileWith(Buffer.concat([bytes, bytes])), ...flags).stderr).toMatch(/goes back in time/);
  expect(logged(capture).stderr).toMatch(/which this scenario does not have/);
  expect(logged(capture, ...flags, "--payload", 40).stderr).toMatch(/has 25 bytes, and payload 40 gives 37/);
  expect(logged(fileWith("hello"), ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/holds no packet/),
  });
});
