export const number = (n) => n.toLocaleString("en-US");

export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function formatter(fields) {
  const format = new Intl.DateTimeFormat("en-US", { ...fields, hourCycle: "h23" });
  return (time) => format.format(new Date(time)).replace(/\s/g, " ");
}

const date = { month: "short", day: "numeric" };
const minutes = { hour: "2-digit", minute: "2-digit" };
const seconds = { ...minutes, second: "2-digit" };

export const clock = formatter(minutes);
export const dayAndClock = formatter({ ...date, ...minutes });
export const moment = formatter({ ...date, ...seconds });
export const fullMoment = formatter({ year: "numeric", ...date, ...seconds, timeZoneName: "short" });

const units = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

// roughly rounds to the largest unit that there are two of.
export function roughly(totalSeconds) {
  const [unit, size] = units.find(([, size]) => totalSeconds >= 2 * size) ?? units.at(-1);
  return plural(Math.round(totalSeconds / size), unit);
}

// windowName completes "per ...".
export function windowName(totalSeconds) {
  const [unit, size] = units.find(([, size]) => totalSeconds % size === 0) ?? units.at(-1);
  return totalSeconds === size ? unit : plural(totalSeconds / size, unit);
}

// localInput spells a time as a datetime-local field does.
export function localInput(time) {
  const at = new Date(time);
  return isNaN(at) ? "" : new Date(at - at.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
}
