import type { Command } from "commander";
import { experimentJsonSchema } from "../experiment/json-schema.js";
import { writeOutput } from "./output.js";

export function define(command: Command): void {
  command.action(() => writeOutput([experimentJsonSchema()], {}));
}
