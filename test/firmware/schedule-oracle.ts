// The scheduling problem's definition, by exhaustion. It shares nothing with the planners.

export function optionsOf({ period, hopLimit = Number.POSITIVE_INFINITY, activeSlot }, { path, deadline }) {
  let options = [[]];
  for (const node of path.slice(1)) {
    options = options.flatMap((slots) => {
      const longer = [];
      for (let slot = activeSlot[node]; slot <= deadline; slot += period) {
        if (slots.length === 0 || (slot >= slots.at(-1) && slot - slots.at(-1) <= hopLimit))
          longer.push([...slots, slot]);
      }
      return longer;
    });
  }
  return options;
}

export function loadsOf({ tasks }, schedule) {
  const loads = new Map();
  for (const [task, slots] of schedule.entries()) {
    for (const [hop, slot] of (slots ?? []).entries()) {
      const cell = `${tasks[task].path[hop + 1]}@${slot}`;
      loads.set(cell, (loads.get(cell) ?? 0) + 1);
    }
  }
  return loads;
}

export const peakOf = (problem, schedule) => Math.max(0, ...loadsOf(problem, schedule).values());

/** Counts the schedules whose peak is at most `cap`, stopping at `enough`. */
export function countSchedules(problem, cap, enough = Number.POSITIVE_INFINITY) {
  const options = problem.tasks.map((task) => optionsOf(problem, task));
  const countFrom = (schedule) => {
    if (peakOf(problem, schedule) > cap) return 0;
    if (schedule.length === options.length) return 1;
    let count = 0;
    const choices = options[schedule.length];
    for (const slots of choices.length > 0 ? choices : [null])
      if (count < enough) count += countFrom([...schedule, slots]);
    return count;
  };
  return countFrom([]);
}

export function optimumOf(problem) {
  let cap = 0;
  while (countSchedules(problem, cap, 1) === 0) cap++;
  return cap;
}

export function isFeasible({ period, hopLimit = Number.POSITIVE_INFINITY, activeSlot }, { path, deadline }, slots) {
  return (
    slots.length === path.length - 1 &&
    slots.at(-1) <= deadline &&
    slots.every((slot, hop) => slot >= 1 && (slot - activeSlot[path[hop + 1]]) % period === 0) &&
    slots.slice(1).every((slot, hop) => slot >= slots[hop] && slot - slots[hop] <= hopLimit)
  );
}
