export enum Planner {
  Bst,
  Sat,
  Sag,
}

/** A planner returns one of these, or the index of the first task that breaks its tree. */
export enum PlanStatus {
  Done = -1,
}
