// The open topic or event.

const inwardLink = (name, cluster, key, ...content) =>
  el(name, { href: linkTo(opening(cluster)), "data-key": key }, content);

const backLink = () => el("a.back", { href: linkTo(NOTHING_OPEN) }, "← Back to the list");

const directionsFor = (cluster) => (cluster.events ? ["oldest", "newest", "largest"] : ["oldest", "newest"]);

function directionOf(cluster) {
  const { first } = currentPlace();
  return directionsFor(cluster).includes(first) ? first : isLive ? "newest" : "oldest";
}

function directionLinks(cluster) {
  const link = (first) => {
    const href = linkTo({ ...opening(cluster), first });
    const isCurrent = first === directionOf(cluster);
    return el("a.direction", { href, "aria-current": isCurrent, "data-key": first }, `${first} first`);
  };
  return directionsFor(cluster).map(link);
}

/** The members in the order that the reader chose. In a long list, what the search found comes first. */
function arranged(cluster, query, matches) {
  const ordered = [...(cluster.events ?? cluster.articles)];
  if (directionOf(cluster) === "newest") ordered.reverse();
  if (directionOf(cluster) === "largest") ordered.sort(ORDERS.largest[1]);
  if (!query || ordered.length <= 20) return ordered;
  const found = new Set(ordered.filter((member) => matches(member, query)));
  return [...found, ...ordered.filter((member) => !found.has(member))];
}

function heading(cluster, query, ...extraFacts) {
  const { kind, topic, keywords } = cluster;
  const topicName =
    topic?.title === cluster.title ? topic.keywords.slice(0, 4).join(" · ") || topic.title : topic?.title;
  const keywordLink = (word) =>
    el(
      "a.chip",
      { href: linkTo({ ...NOTHING_OPEN, q: `"${word}"` }), "data-key": `keyword ${word}` },
      marked(word, query),
    );
  return el(
    "header",
    null,
    backLink(),
    el(
      "p.kicker",
      null,
      el("b", null, kind),
      cluster.closed ? null : el("span.open", { title: "It can still change" }, "developing"),
      topic && inwardLink("a", topic, "topic", "in the topic ", quoted("cite", topic, topicName)),
    ),
    quoted("h2", cluster, outwardLink(cluster.url, "lead", marked(cluster.title, query))),
    facts(sizeFacts(cluster), extraFacts),
    keywords.length && quoted("p.keywords", cluster, keywords.map(keywordLink)),
  );
}

const section = (title, aside, ...content) =>
  el("section", null, el("div.rule", null, el("h3", null, title), aside), content);

function topicDetail(topic, { query }, shown) {
  const scale = scaleFor(topic.events);
  const events = arranged(topic, query, eventMatches);
  const eventRow = (event) =>
    el(
      "li",
      null,
      inwardLink(
        "a.strand",
        event,
        event.id,
        el(
          "div",
          null,
          quoted("h4", event, marked(event.title, query)),
          facts(dateRange(event.first, event.last), sizeFacts(event)),
        ),
        track(event, scale),
      ),
    );
  const heaviest = topic.terms.slice(0, 12);
  const termRow = ([term, weight]) =>
    el(
      "li",
      { title: `Weight ${weight}` },
      quoted("span", topic, term),
      el("i", { style: { width: percent(weight / greatest(heaviest, (entry) => entry[1])[1]) } }),
    );
  return [
    heading(topic, query, dateRange(topic.first, topic.last)),
    section(
      "Timeline",
      [directionLinks(topic), legend()],
      el("div.timeline", null, axis(scale, 5), paged(events, shown, eventRow)),
    ),
    heaviest.length && section("What holds it together", null, el("ul.terms", null, heaviest.map(termRow))),
  ];
}

function explanation(article, event) {
  const pointAt = (other) => {
    const attributes = { href: linkTo(opening(event, other)), "data-key": `why ${article.id}` };
    return el("a", attributes, quoted("cite", event, other.title), other.source && ` (${other.source})`);
  };
  if (article.original !== null)
    return el("p.why", null, "Reprint of ", pointAt(event.articles[article.original]));
  if (!article.reason) {
    const alone =
      event.articleCount === 1 ? "The only report of this event" : "No nearest article is on record";
    return el("p.why", null, article.isReprint ? "Reprint of an article that is not listed here" : alone);
  }
  const [neighbour, score, terms] = article.reason;
  const meter = el("i.meter", null, el("i", { style: { width: percent(Math.min(1, score)) } }));
  return [
    el(
      "p.why",
      null,
      "Closest to ",
      neighbour === null ? "an article that is not listed here" : pointAt(event.articles[neighbour]),
    ),
    el(
      "p.shared",
      null,
      el("span.score", { title: "Similarity, from 0 to 1" }, meter, score.toFixed(2)),
      terms.length && ["sharing ", quoted("span.words", event, terms.join(", "))],
    ),
  ];
}

function articleRow(article, previous, event, { query }, isTarget) {
  const newDay = !previous || startOfDay(previous.time) !== startOfDay(article.time);
  const permalink = {
    href: linkTo(opening(event, article)),
    title: "Link to this article",
    "data-key": `at ${article.id}`,
  };
  return el(
    "li",
    null,
    newDay && el("p.day", null, FORMATS.weekday.format(article.time)),
    el(
      article.isReprint ? "div.article.reprint" : "div.article",
      { "aria-current": isTarget },
      el("a.time", permalink, clockTime(article.time) || "#"),
      el(
        "div",
        null,
        quoted("h4", event, outwardLink(article.url, `out ${article.id}`, marked(article.title, query))),
        el(
          "p.byline",
          null,
          article.source && el("bdi", null, marked(article.source, query)),
          article.id === event.headlineId &&
            event.articleCount > 1 &&
            el("span.tag", { title: "The most central article" }, "lead"),
        ),
        explanation(article, event),
      ),
    ),
  );
}

function adjacentEvents(event) {
  const siblings = event.topic?.events ?? [];
  const position = siblings.indexOf(event);
  const step = (label, other) =>
    other &&
    inwardLink(
      `a.${label.toLowerCase()}`,
      other,
      label,
      el("small", null, `${label} in this topic`),
      quoted("span", other, other.title),
    );
  return (
    siblings.length > 1 &&
    el("div.adjacent", null, step("Earlier", siblings[position - 1]), step("Later", siblings[position + 1]))
  );
}

function eventDetail(event, listed, shown, articleId) {
  const { query } = listed;
  const articles = arranged(event, query, articleMatches);
  const target = articles.findIndex((article) => article.id === articleId);
  shown.count = Math.max(shown.count, target + 10);
  const scale = scaleFor([event]);
  const missing = event.articleCount - articles.length;
  const { occurred } = event;
  return [
    heading(
      event,
      query,
      `published ${dateRange(event.first, event.last)}`,
      occurred && `occurred ${dateRange(localDay(occurred.first), localDay(occurred.last))}`,
    ),
    event.first < event.last &&
      section("Coverage", legend(), el("div.coverage", null, track(event, scale), axis(scale, 6))),
    section(
      "Articles",
      [
        articles.length > 1 && directionLinks(event),
        missing > 0 && el("span.legend", null, `and ${counted(missing, "earlier article")} not held here`),
      ],
      paged(articles, shown, (article, index) =>
        articleRow(article, articles[index - 1], event, listed, index === target),
      ),
    ),
    adjacentEvents(event),
  ];
}

function drawDetail(cluster, place, listed, shown) {
  const wanted = place.event ?? place.topic;
  const draw = cluster?.kind === "topic" ? topicDetail : eventDetail;
  const notice = wanted && [
    backLink(),
    el(
      "p.empty",
      null,
      `“${wanted}” is not on this page. It may have been emptied, or be older than what is held here.`,
    ),
  ];
  fill(byId("detail"), cluster ? draw(cluster, listed, shown, place.article) : notice);
}
