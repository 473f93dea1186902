import { ieee802154 } from "./ieee802154.js";
import type { RadioProfile } from "./profile.js";
import { tossim } from "./tossim.js";

export const PROFILES = { tossim, ieee802154 } satisfies Record<string, RadioProfile>;

export const PROFILE_NAMES = Object.keys(PROFILES) as (keyof typeof PROFILES)[];
