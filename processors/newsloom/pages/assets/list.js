// Which topics and events are listed, in what order, and the list itself.

const TABS = { topics: "Topics", events: "Events", alone: "Without a topic" };
const ORDERS = {
  growing: ["Growing fastest", (a, b) => b.gained - a.gained || b.last - a.last],
  largest: ["Most articles", (a, b) => b.articleCount - a.articleCount || b.last - a.last],
  sources: ["Most sources", (a, b) => sourceCount(b) - sourceCount(a) || b.articleCount - a.articleCount],
  latest: ["Latest", (a, b) => b.last - a.last],
};

/** Remembers the last result of `compute`, for as long as its arguments and the store stay the same. */
function remembered(compute) {
  let key, result;
  return (...values) => {
    const next = JSON.stringify([store.revision, values]);
    if (next !== key) [key, result] = [next, compute(...values)];
    return result;
  };
}

const eventsInStream = remembered((stream) => {
  const events = [...store.events.values()].filter((event) => !stream || streamName(event) === stream);
  const times = sortedTimes(events);
  const span = times.length ? usualSpan(times) : null;
  const growthWindow = span ? measureGrowth(events, span[1]) : "";
  for (const topic of store.stories) topic.gained = total(topic.events, (event) => event.gained);
  return { events, times, span, growthWindow };
});

function publishedIn(event, { from, to }) {
  if (event.first >= to || event.last < from) return false;
  return !event.articles.length || event.articles.some(({ time }) => time >= from && time < to);
}

const listing = remembered((view, sort, stream, text, period) => {
  const all = eventsInStream(stream);
  const query = parseQuery(text ?? "");
  const events = all.events.filter(
    (event) => (!period || publishedIn(event, period)) && (!query || eventMatches(event, query)),
  );
  const found = {
    topics: [...new Set(events.map((event) => event.topic))].filter(Boolean),
    events,
    alone: events.filter((event) => !event.topic),
  };
  const usualTab = isLive || query || !found.topics.length ? "events" : "topics";
  const tab = Object.hasOwn(TABS, view) ? view : usualTab;
  const order = Object.hasOwn(ORDERS, sort) ? sort : isLive ? "growing" : "largest";
  const items = (tab === "topics" ? [tab, "alone"] : [tab]).flatMap((name) =>
    found[name].sort(ORDERS[order][1]),
  );
  return { ...all, query, period, found, tab, order, items, foundTimes: query && sortedTimes(events) };
});

const listingAt = (place) => listing(place.view, place.sort, place.stream, place.q, periodOf(place));

/** Other people's words, in their own language and direction. */
const quoted = (name, cluster, ...content) => el(name, { lang: cluster.language, dir: "auto" }, content);

const sizeFacts = (cluster) => [
  cluster.events && counted(cluster.events.length, "event"),
  counted(cluster.articleCount, "article"),
  sourceCount(cluster) > 0 && counted(sourceCount(cluster), "source"),
];

/** If the search found the cluster by something other than its title, the headline that it found. */
function foundHeadline(cluster, query) {
  if (!query || hasAll(folded(cluster.title), query)) return null;
  const event = eventsOf(cluster).find((candidate) => eventMatches(candidate, query));
  const article = event?.articles.find((candidate) => articleMatches(candidate, query));
  return (
    article &&
    quoted(
      "p.excerpt",
      cluster,
      marked(
        articleText(article)
          .trim()
          .replace(/\n(.*)$/, " — $1"),
        query,
      ),
    )
  );
}

function listRow(cluster, position, { query, order, tab, found }) {
  const gained =
    order === "growing" && cluster.gained > 0 && el("b.gained", null, `+${NUMBER.format(cluster.gained)}`);
  return el(
    "li",
    null,
    tab === "topics" && position === found.topics.length && el("p.divider", null, "Events without a topic"),
    el(
      "a.row",
      { href: linkTo(opening(cluster)), "data-key": cluster.id },
      gained,
      cluster.events && quoted("p.about", cluster, cluster.keywords.slice(0, 4).join(" · ")),
      quoted("h3", cluster, marked(cluster.title, query)),
      foundHeadline(cluster, query),
      facts(
        sizeFacts(cluster),
        dateRange(cluster.first, cluster.last),
        store.streams.length > 1 && streamName(cluster),
      ),
    ),
  );
}

function setOptions(select, options, value) {
  const key = JSON.stringify(options);
  // Rebuilding the options would close the menu under the reader's hand.
  if (select.dataset.options !== key)
    fill(
      select,
      options.map(([name, label]) => el("option", { value: name }, label)),
    );
  select.dataset.options = key;
  if (select.value !== value) select.value = value;
}

function drawControls(place, { found, tab, order, period, growthWindow }) {
  const tabs = Object.entries(TABS).map(([name, label]) => {
    const attributes = {
      href: linkTo({ ...NOTHING_OPEN, view: name }),
      "aria-current": name === tab,
      "data-key": name,
    };
    return el("a", attributes, label, " ", el("small", null, NUMBER.format(found[name].length)));
  });
  fill(byId("tabs"), tabs);
  setOptions(
    byId("sort"),
    Object.entries(ORDERS).map(([name, [label]]) => [name, label]),
    order,
  );
  setOptions(
    byId("stream"),
    [["", "All streams"], ...store.streams.map((name) => [name, name])],
    place.stream ?? "",
  );
  byId("stream").hidden = store.streams.length < 2 && !place.stream;
  const clearPeriod = { href: linkTo(NO_PERIOD), title: "Show all dates", "data-key": "period" };
  fill(
    byId("scope"),
    order === "growing" && el("span", null, growthWindow),
    period && el("a.chip", clearPeriod, periodName(period.from, period.to), " ×"),
  );
}

function emptyList({ query, period, found }) {
  if (!store.events.size) return isLive ? "Waiting for the first events…" : "These messages hold no events.";
  if (query || period)
    return found.events.length ? "Nothing here matches. Look under Events." : "Nothing matches.";
  return "No events here.";
}

function drawList(listed, shown) {
  const rows = paged(listed.items, shown, (cluster, position) => listRow(cluster, position, listed));
  fill(byId("list"), listed.items.length ? rows : el("p.empty", null, emptyList(listed)));
}

/** Marks the row of the open cluster, or of its topic, and returns it. */
function markRow(cluster) {
  let current = null;
  for (const row of byId("list").querySelectorAll(".row")) {
    if (row.dataset.key === cluster?.id || row.dataset.key === cluster?.topic?.id) current = row;
    row.ariaCurrent = row === current ? "true" : null;
  }
  return current;
}
