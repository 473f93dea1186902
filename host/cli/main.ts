#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { asOneCommand } from "../experiment/output/files-in-use.js";
import { VERSION } from "../flash/paths.js";

interface CommandFile {
  define(command: Command): void;
}

// A command's file, with the libraries behind it, loads only when that command is named.
const COMMANDS: Record<string, [summary: string, load: () => Promise<CommandFile>]> = {
  run: ["Simulate one scenario", () => import("./run.js")],
  sweep: ["Run every combination of some settings, over many seeds", () => import("./sweep.js")],
  compare: ["Ratios with 95% intervals between sets of runs", () => import("./compare.js")],
  report: ["Rebuild a results folder's report and figures", () => import("./report.js")],
  schedule: ["Solve a bare scheduling problem, with no radio", () => import("./schedule.js")],
  topology: ["Generate, convert, describe and draw layouts", () => import("./topology.js")],
  firmware: ["Write, check, pack and flash firmware", () => import("./firmware/index.js")],
  lab: ["List, run and check coordination and storage protocols", () => import("./lab.js")],
  worker: ["Serve the sweeps of other machines", () => import("./worker.js")],
  schema: ["Print the JSON Schema of experiment and scenario files", () => import("./schema.js")],
};

function exitCodeOf(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const { name, message } = error as Error;
  if (!["InputError", "RunError", "FirmwareFault"].includes(name)) throw error;
  console.error(`error: ${message}`);
  return name === "InputError" ? 2 : 1;
}

const program = new Command("motesim")
  .description("A wireless sensor network simulator whose motes run real firmware")
  .version(VERSION)
  .exitOverride();
const [first, second] = process.argv.slice(2);
for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
  const command = program.command(name).description(summary);
  if (name === (first === "help" ? second : first)) (await load()).define(command);
}

// A reader such as `head` may close the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});
await asOneCommand(() => program.parseAsync()).catch((error) => {
  process.exitCode = exitCodeOf(error);
});
