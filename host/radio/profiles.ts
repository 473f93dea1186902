import type { RadioProfile } from "./profile.js";
import { tossim } from "./tossim.js";

export const PROFILES = { tossim } satisfies Record<string, RadioProfile>;
