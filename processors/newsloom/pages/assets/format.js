// Numbers and times as the reader writes them. Times are epoch milliseconds.

const HOUR = 3600e3;
const DAY = 24 * HOUR;

const dateFormat = (options) => new Intl.DateTimeFormat(undefined, options);
const FORMATS = {
  clock: dateFormat({ hour: "2-digit", minute: "2-digit" }),
  day: dateFormat({ day: "numeric", month: "short" }),
  date: dateFormat({ day: "numeric", month: "short", year: "numeric" }),
  weekday: dateFormat({ weekday: "long", day: "numeric", month: "long", year: "numeric" }),
  moment: dateFormat({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }),
  month: dateFormat({ month: "short", year: "numeric" }),
  year: dateFormat({ year: "numeric" }),
};
const NUMBER = new Intl.NumberFormat();

const counted = (count, noun) => `${NUMBER.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const dateRange = (first, last) => FORMATS.date.formatRange(first, Math.max(first, last));
const startOfDay = (time) => new Date(time).setHours(0, 0, 0, 0);
const localDay = (isoDate) => new Date(`${isoDate}T00:00`).getTime();

/** Midnight UTC is how a date without a time arrives, and it must be that date in every time zone. */
function localTime(seconds) {
  const time = seconds * 1000;
  return time % DAY ? time : localDay(new Date(time).toISOString().split("T")[0]) || time;
}

const clockTime = (time) => (time === startOfDay(time) ? "" : FORMATS.clock.format(time));

function streamName(event) {
  return event.stream ? `${event.language} · ${event.stream}` : event.language;
}

const CALENDAR_STEPS = [
  ...[5, 15, 30].map((size) => ({ unit: "Minutes", size, length: size * 60e3, format: "clock" })),
  ...[1, 3, 6, 12].map((size) => ({ unit: "Hours", size, length: size * HOUR, format: "clock" })),
  ...[1, 2, 7, 14].map((size) => ({ unit: "Date", size, length: size * DAY, format: "day" })),
  ...[1, 3, 6].map((size) => ({ unit: "Month", size, length: size * 30.4 * DAY, format: "month" })),
  ...[1, 2, 10, 100, 5000].map((size) => ({
    unit: "FullYear",
    size,
    length: size * 365 * DAY,
    format: "year",
  })),
];

/** Round local times that enclose `first` to `last` in about `most` intervals or fewer. */
function calendar(first, last, most) {
  const step = CALENDAR_STEPS.find(({ length }) => (last - first) / length <= most) ?? CALENDAR_STEPS.at(-1);
  const { unit, size } = step;
  const date = new Date(first);
  date.setSeconds(0, 0);
  if (unit !== "Minutes") date.setMinutes(0);
  if (step.format !== "clock") date.setHours(0);
  if (unit === "Month" || unit === "FullYear") date.setDate(1);
  if (unit === "FullYear") date.setMonth(0);
  const move = (by) => date[`set${unit}`](date[`get${unit}`]() + by);
  if (unit !== "Date") move(-(date[`get${unit}`]() % size));
  const edges = [Math.min(first, date.getTime())];
  while (edges.at(-1) <= last) edges.push(move(size));
  const label = (time) =>
    FORMATS[step.format === "clock" && !clockTime(time) ? "day" : step.format].format(time);
  return { edges, label };
}

function periodName(from, to) {
  const wholeDays = !clockTime(from) && !clockTime(to);
  return wholeDays ? dateRange(from, to - 1) : FORMATS.moment.formatRange(from, to);
}
