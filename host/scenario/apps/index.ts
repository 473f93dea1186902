import type { Scenario } from "../scenario.js";
import type { App } from "./app.js";
import { collect } from "./collect.js";
import { beacon, saturate } from "./one-hop.js";
import { sync } from "./sync.js";

export const APPS: Record<Scenario["app"], App> = { collect, beacon, saturate, sync };
