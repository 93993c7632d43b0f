// Where the reader is. It lives in the address's fragment, so every view has a link.

const NOTHING_OPEN = { topic: null, event: null, article: null };
const NO_PERIOD = { from: null, to: null };

const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function linkTo(changes) {
  const entries = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

const opening = (cluster, article) => ({ ...NOTHING_OPEN, [cluster.kind]: cluster.id, article: article?.id });

let pendingRender;

/** `replace` keeps a small step out of the browser's history. `delay` waits for more of them before drawing. */
function go(changes, { replace = false, delay = 0 } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", linkTo(changes));
  clearTimeout(pendingRender);
  if (delay) pendingRender = setTimeout(render, delay);
  else render();
}

function periodOf(place) {
  const [from, to] = [Date.parse(place.from), Date.parse(place.to)];
  return from < to ? { from, to } : null;
}

const isoMinute = (time) => new Date(time).toISOString().replace(":00.000", "");
