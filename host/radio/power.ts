import { dbToRatio, ratioToDb } from "../topology/link-table.js";

// Powers are attowatts (-150 dBm). Received ones are whole numbers, so adding and removing frames is exact.
const ATTOWATT_DBM = -150;

export function dbmToAw(dbm: number): number {
  return dbToRatio(dbm - ATTOWATT_DBM);
}

export function awToDbm(attowatts: number): number {
  return ratioToDb(attowatts) + ATTOWATT_DBM;
}
