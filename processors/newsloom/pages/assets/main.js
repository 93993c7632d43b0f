// Draws what the address asks for, redrawing only the parts that have changed.

const PAGE_TITLE = document.title;
const drawn = {
  listed: null,
  filters: null,
  cluster: null,
  hash: null,
  inputs: [],
  rows: null,
  members: null,
};

function drawTotals({ events, span }) {
  const topics = new Set(events.map((event) => event.topic).filter(Boolean));
  const parts = [
    span && dateRange(...span),
    counted(
      total(events, (event) => event.articleCount),
      "article",
    ),
    counted(events.length, "event"),
    counted(topics.size, "topic"),
  ];
  byId("totals").textContent = present(parts).join(" · ");
}

function openCluster(place, listed) {
  if (place.event) return findEvent(place.event);
  if (place.topic) return findTopic(place.topic);
  // The list's first is shown until the reader picks one; live updates do not swap it for another.
  const sameList = linkTo(NOTHING_OPEN) === drawn.filters;
  const kept = sameList && drawn.cluster && (findEvent(drawn.cluster.id) ?? findTopic(drawn.cluster.id));
  return kept || listed.items[0];
}

function renderList(place, listed, cluster, moved) {
  const filters = linkTo(NOTHING_OPEN);
  const refiltered = filters !== drawn.filters;
  if (refiltered) drawn.rows = { ...drawn.rows, count: PAGE };
  const position = listed.items.findIndex((item) => item === cluster || item === cluster?.topic);
  const justPastEnd = moved && position >= drawn.rows.count && position < drawn.rows.count + 5 * PAGE;
  if (justPastEnd) drawn.rows.count = position + PAGE;
  if (listed !== drawn.listed || refiltered) {
    drawTotals(listed);
    drawActivity(listed);
  }
  if (listed !== drawn.listed || refiltered || justPastEnd) drawList(listed, drawn.rows);
  drawControls(place, listed);
  if (refiltered) {
    byId("list").scrollTop = 0;
    byId("announcer").textContent = `${TABS[listed.tab]}: ${NUMBER.format(listed.items.length)}`;
  }
  const row = markRow(cluster);
  if (moved) row?.scrollIntoView({ block: "nearest" });
  Object.assign(drawn, { listed, filters });
}

function renderDetail(place, listed, cluster, moved) {
  // Left alone when nothing in it changed, so that the reader's text selection survives.
  const inputs = cluster ? [cluster, cluster.topic, ...eventsOf(cluster.topic ?? cluster)] : [];
  const same =
    inputs.length === drawn.inputs.length && inputs.every((input, index) => input === drawn.inputs[index]);
  if (same && !moved) return;
  const another = cluster?.id !== drawn.cluster?.id;
  if (another || !drawn.members) drawn.members = { ...drawn.members, count: PAGE };
  const hadFocus = byId("detail").contains(document.activeElement);
  drawDetail(cluster, place, listed, drawn.members);
  if (moved && another) byId("detail").scrollTop = 0;
  if (moved && another && hadFocus) byId("detail").focus({ preventScroll: true });
  if (moved) byId("detail").querySelector(".article[aria-current]")?.scrollIntoView({ block: "center" });
  Object.assign(drawn, { cluster, inputs });
}

function render() {
  if (!store.revision) return;
  const place = currentPlace();
  const moved = location.hash !== drawn.hash;
  const listed = listingAt(place);
  const cluster = openCluster(place, listed);
  const chosen = Boolean(place.event || place.topic);
  document.body.classList.toggle("reading", chosen);
  document.title = chosen && cluster ? `${cluster.title} · newsloom` : PAGE_TITLE;
  if (byId("search").value !== (place.q ?? "")) byId("search").value = place.q ?? "";
  renderList(place, listed, cluster, moved);
  renderDetail(place, listed, cluster, moved);
  drawn.hash = location.hash;
}

listen();
if (isLive) followServer();
else loadEmbedded();
