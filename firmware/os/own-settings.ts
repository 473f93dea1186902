import { Setting } from "../abi/settings";
import * as hal from "../hal";

/** For the settings.generated.ts of a user's firmware. */
export function ownSetting(index: i32): i32 {
  return hal.config(hal.config(Setting.OwnTable) + index);
}
