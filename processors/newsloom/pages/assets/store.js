// The events and topics, read from the cards that cards.py defines.

const store = {
  events: new Map(),
  topics: new Map(),
  survivors: new Map(),
  streams: [],
  stories: [],
  revision: 0,
};

function readArticle([id, title, url, source, seconds, isReprint, original, reason]) {
  return {
    id,
    title: title || "(no headline)",
    url,
    source,
    time: localTime(seconds),
    isReprint,
    original,
    reason,
  };
}

function readEvent(card) {
  const [id, formerIds, language, stream, closed, headlineId, title, url, source, ...rest] = card;
  const [articleCount, sourceCount, first, last, occurred, keywords, articles] = rest;
  return {
    kind: "event",
    id,
    formerIds,
    language,
    stream,
    closed,
    headlineId,
    url,
    source,
    title: title || "(no headline)",
    articleCount,
    sourceCount,
    occurred,
    keywords,
    first: localTime(first),
    last: localTime(last),
    articles: articles.map(readArticle),
    topic: null,
    gained: 0,
    searchText: null,
  };
}

function readTopic([id, formerIds, closed, headlineId, keywords, terms, eventIds]) {
  return { kind: "topic", id, formerIds, closed, headlineId, keywords, terms, eventIds, events: [] };
}

/** Returns whether anything changed. */
function applyChanges({ complete, events, topics, gone }) {
  const emptied = complete && store.events.size > 0;
  if (store.revision && !emptied && !events.length && !topics.length && !gone.length) return false;
  for (const map of [store.events, store.topics]) {
    if (complete) map.clear();
    for (const id of gone) map.delete(id);
  }
  for (const card of events) store.events.set(card[0], readEvent(card));
  for (const card of topics) store.topics.set(card[0], readTopic(card));
  store.survivors.clear();
  for (const map of [store.events, store.topics]) {
    for (const cluster of map.values())
      for (const id of cluster.formerIds) store.survivors.set(id, cluster.id);
  }
  joinTopics();
  store.streams = [...new Set(Array.from(store.events.values(), streamName))].sort();
  store.revision += 1;
  return true;
}

const findEvent = (id) => store.events.get(store.survivors.get(id) ?? id);

function findTopic(id) {
  const topic = store.topics.get(store.survivors.get(id) ?? id);
  return topic?.events.length ? topic : undefined;
}

function joinTopics() {
  for (const event of store.events.values()) event.topic = null;
  // A topic that lists an event itself comes before one that lists an event it has since absorbed.
  for (const find of [(id) => store.events.get(id), (id) => store.events.get(store.survivors.get(id))]) {
    for (const topic of store.topics.values()) {
      for (const id of topic.eventIds) {
        const event = find(id);
        if (event) event.topic ??= topic;
      }
    }
  }
  for (const topic of store.topics.values()) topic.events = [];
  for (const event of store.events.values()) event.topic?.events.push(event);
  store.stories = [...store.topics.values()].filter((topic) => topic.events.length);
  store.stories.forEach(summariseTopic);
}

const total = (items, measure) => items.reduce((sum, item) => sum + measure(item), 0);
const greatest = (items, measure) =>
  items.reduce((best, item) => (measure(item) > measure(best) ? item : best));

function summariseTopic(topic) {
  const events = topic.events.sort((a, b) => a.first - b.first || a.id.localeCompare(b.id));
  const lead = events.find((event) => event.headlineId === topic.headlineId);
  topic.title = (lead ?? greatest(events, (event) => event.articleCount)).title;
  topic.language = events[0].language;
  topic.stream = events[0].stream;
  topic.articleCount = total(events, (event) => event.articleCount);
  topic.first = events[0].first;
  topic.last = greatest(events, (event) => event.last).last;
  topic.sourceCount = null;
}

/** A topic's is counted only when asked for, as it takes a walk over all its articles. */
function sourceCount(cluster) {
  if (cluster.sourceCount === null) {
    const sources = new Set(cluster.events.flatMap(({ articles }) => articles.map(({ source }) => source)));
    sources.delete(null);
    cluster.sourceCount = Math.max(sources.size, greatest(cluster.events, sourceCount).sourceCount);
  }
  return cluster.sourceCount;
}

const eventsOf = (cluster) => cluster.events ?? [cluster];

function sortedTimes(events) {
  const times = new Float64Array(total(events, (event) => event.articles.length));
  let next = 0;
  for (const event of events) for (const article of event.articles) times[next++] = article.time;
  return times.sort();
}

/** How many of the sorted `times` are before `time`. */
function countBefore(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first and last of the sorted `times`, leaving out a few strays such as 1970 or 9999. */
function usualSpan(times, leastReach = 30 * DAY) {
  const strays = times.length < 10 ? 0 : Math.max(2, Math.floor(times.length / 500));
  const [first, last] = [times[strays], times.at(-1 - strays)];
  const reach = Math.max(leastReach, (last - first) / 10);
  return [times[countBefore(times, first - reach)], times[countBefore(times, last + reach) - 1]];
}

const GROWTH_WINDOWS = [
  [HOUR, "hour"],
  [6 * HOUR, "6 hours"],
  [DAY, "24 hours"],
  [7 * DAY, "7 days"],
];

/**
 * Sets each event's `gained`: its articles in the feed's latest window, which is the shortest in
 * which three events gained two or more. Returns that window in words.
 */
function measureGrowth(events, newest) {
  // A publisher with a wrong time zone must not push the present into the future.
  const now = newest - Date.now() < DAY ? Math.min(newest, Date.now()) : newest;
  for (const [length, name] of GROWTH_WINDOWS) {
    const isRecent = ({ time }) => time > now - length && time <= newest;
    let growing = 0;
    for (const event of events) {
      event.gained = event.last > now - length ? event.articles.filter(isRecent).length : 0;
      growing += event.gained > 1;
    }
    if (growing >= 3 || length === GROWTH_WINDOWS.at(-1)[0]) {
      return `in the ${name} to ${FORMATS[clockTime(now) ? "moment" : "day"].format(now)}`;
    }
  }
}
