import type { Command } from "commander";
import { defineBuild, defineNew } from "./build.js";
import { defineCheck } from "./check.js";
import { defineFlash } from "./flash.js";
import { defineLog } from "./log.js";
import { definePack } from "./pack.js";

export function define(command: Command): void {
  defineNew(command.command("new").description("Start a protocol of your own"));
  defineBuild(command.command("build").description("Compile AssemblyScript to a module for --firmware"));
  defineCheck(command.command("check").description("Hold a module to the rules, and say what it needs of a chip"));
  definePack(command.command("pack").description("Write a run's images and configurations, with glue for boards"));
  defineFlash(command.command("flash").description("Upload slot images to the loaders on serial ports"));
  defineLog(command.command("log").description("Turn a gateway's serial output into a row of runs.csv"));
}
