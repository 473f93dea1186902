// The sink of a network that sets itself up over the air: a collecting mote that also holds the planners.

import * as sessions from "../setup/gateway/sessions";
import * as collect from "./collect";

export { networkTicks, onAlarm, onReceive, onSendDone } from "./collect";

export function onBoot(): void {
  sessions.start();
  collect.onBoot();
}
