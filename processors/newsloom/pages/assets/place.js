// Where the reader is. It lives in the address's fragment, so every view has a link.

const NOTHING_OPEN = { topic: null, event: null, article: null };
const NO_PERIOD = { from: null, to: null };

const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function linkTo(changes) {
  const entries = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

const opening = (cluster, article) => ({ ...NOTHING_OPEN, [cluster.kind]: cluster.id, article: article?.id });

/** `replace` keeps small steps, such as each typed letter, out of the browser's history. */
function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", linkTo(changes));
  render();
}

function periodOf(place) {
  const [from, to] = [Date.parse(place.from), Date.parse(place.to)];
  return from < to ? { from, to } : null;
}

const isoMinute = (time) => new Date(time).toISOString().replace(":00.000", "");
