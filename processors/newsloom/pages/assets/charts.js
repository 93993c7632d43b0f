// The strip of activity, and the timelines of topics and events.

const percent = (share) => `${(100 * share).toFixed(2)}%`;

function timeScale(first, last) {
  return { first, last, at: (time) => Math.min(1, Math.max(0, (time - first) / (last - first))) };
}

function axis(scale, most) {
  const { edges, label } = calendar(scale.first, scale.last, most);
  const ticks = edges.filter((time) => time >= scale.first && scale.at(time) < 1 - 0.6 / most);
  return el(
    "div.axis",
    { "aria-hidden": "true" },
    ticks.map((time) => el("span", { style: { left: percent(scale.at(time)) } }, label(time))),
  );
}

/** Bars of all articles over time, and in colour, to their own scale, those of the events found. */
function drawActivity({ times, foundTimes, span, period }) {
  const strip = byId("activity");
  const [first, last] = period ? [period.from, period.to - 1] : (span ?? [0, 0]);
  strip.hidden = first === last;
  if (strip.hidden) return;
  const { edges } = calendar(first, last, Math.min(innerWidth / 7, Math.max(48, times.length)));
  const scale = timeScale(edges[0], edges.at(-1));
  const binned = (sorted) => {
    const counts = edges.slice(1).map((to, bin) => countBefore(sorted, to) - countBefore(sorted, edges[bin]));
    return { counts, most: Math.max(...counts) };
  };
  const [all, found] = [binned(times), foundTimes && binned(foundTimes)];
  const bars = all.counts.map((count, bin) => {
    const [from, to] = edges.slice(bin);
    const column = (name, { counts, most }) =>
      counts[bin] && el(name, { style: { height: percent(counts[bin] / most) } });
    const foundNote = found ? `, ${NUMBER.format(found.counts[bin])} in the events found` : "";
    const attributes = {
      href: count ? linkTo({ ...NOTHING_OPEN, from: isoMinute(from), to: isoMinute(to) }) : null,
      tabindex: "-1",
      style: { flexGrow: (to - from) / 60e3 },
      // Formatting every bar's dates in advance would cost more than all the rest.
      pointerenter: ({ target }) =>
        (target.title = `${periodName(from, to)}: ${counted(count, "article")}${foundNote}`),
    };
    return el("a", attributes, column("i", all), found && column("i.found", found));
  });
  fill(strip, el("div.bars", { "aria-hidden": "true" }, bars), axis(scale, innerWidth / 110));
}

function occurredSpan({ occurred }) {
  return occurred && [localDay(occurred.first), localDay(occurred.last) + DAY];
}

/** Whole days around the events' articles. */
function scaleFor(events) {
  const times = sortedTimes(events);
  const [first, last] = times.length
    ? usualSpan(times, 366 * DAY)
    : [events[0].first, greatest(events, (e) => e.last).last];
  return timeScale(startOfDay(first), startOfDay(startOfDay(last) + 1.5 * DAY));
}

/** One event on a time scale: a dot where articles appeared, sized by their number, over the days it occurred. */
function track(event, scale) {
  const places = 70;
  const counts = new Map();
  for (const { time } of event.articles.length ? event.articles : [{ time: event.first }]) {
    const place = Math.round(scale.at(time) * places);
    counts.set(place, (counts.get(place) ?? 0) + 1);
  }
  const stretch = (name, from, to) => el(name, { style: { left: percent(from), width: percent(to - from) } });
  const occurred = occurredSpan(event)?.map(scale.at);
  return el(
    "div.track",
    { "aria-hidden": "true" },
    occurred && occurred[0] < occurred[1] && stretch("i.occurred", ...occurred),
    stretch("i.thread", Math.min(...counts.keys()) / places, Math.max(...counts.keys()) / places),
    [...counts].map(([place, count]) => {
      const size = `${Math.min(24, 4 + 4.5 * Math.sqrt(count))}px`;
      return el("i.dot", { style: { left: percent(place / places), width: size, height: size } });
    }),
  );
}

const legend = () =>
  el("span.legend", null, el("i.dot"), "articles published", el("i.occurred"), "when it occurred");
