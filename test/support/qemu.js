// Builds a pack's QEMU board and starts it. The tests and the benchmark share this.

import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

/** Returns the program's path. `MOTESIM_WASM3` names the folder of wasm3's sources. */
export async function buildBoard(pack, { machine = "mps2-an385", runtime = "wasm2c", image = "mote" } = {}) {
  const choices = [`MACHINE=${machine}`, `RUNTIME=${runtime}`, `IMAGE=${image}`, `WASM3=${process.env.MOTESIM_WASM3}`];
  const strict = runtime === "wasm2c" ? ["CFLAGS=-Wall -Wextra -Werror"] : [];
  await promisify(execFile)("make", ["-C", join(pack, "qemu"), ...choices, ...strict]);
  return join(pack, "qemu", "build", `${machine}-${runtime}-${image}.elf`);
}

/** Resolves once it has a pseudo-terminal. `reset` is the board's reset button. */
export function startQemu(program, ...words) {
  const machine = program.includes("microbit-") ? "microbit" : "mps2-an385";
  const flags = ["-M", machine, "-kernel", program, "-display", "none", "-qmp", "stdio", "-serial", "pty"];
  const child = spawn("qemu-system-arm", [...flags, "-nic", "none", ...words]);
  let output = "";
  const reset = () =>
    new Promise((resolve) => {
      const hear = (text) => text.includes('"RESET"') && resolve(child.stdout.off("data", hear));
      child.stdout.on("data", hear);
      child.stdin.write('{"execute": "qmp_capabilities"} {"execute": "system_reset"}');
    });
  return new Promise((resolve, reject) => {
    const hear = (text) => {
      output += text;
      const device = /\/dev\/pts\/\d+/.exec(output)?.[0];
      if (device) resolve({ device, stop: () => child.kill("SIGKILL"), reset });
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("error", reject).on("exit", () => reject(new Error(output)));
  });
}
