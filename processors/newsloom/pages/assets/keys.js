// The keyboard, and the controls in the page's frame.

function stepList(by) {
  const { items } = listingAt(currentPlace());
  const position = items.findIndex((item) => item === drawn.cluster || item === drawn.cluster?.topic);
  const next = items[position < 0 ? 0 : position + by];
  if (!next) return;
  go(opening(next), { replace: true });
  markRow(next)?.focus({ preventScroll: true });
}

function stepTopic(by) {
  const { cluster } = drawn;
  const events = cluster?.events ?? cluster?.topic?.events ?? [];
  const next = cluster?.events ? events.at(by > 0 ? 0 : -1) : events[events.indexOf(cluster) + by];
  if (next) go(opening(next));
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    // Some browsers deny storage to local files; the choice then lasts until the page closes.
    return null;
  }
}

function switchTheme() {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  const theme = isDark ? "light" : "dark";
  setTheme(theme);
  withStorage((storage) => storage.setItem("newsloom-theme", theme));
}

const KEYS = {
  "/": () => byId("search").select(),
  j: () => stepList(1),
  k: () => stepList(-1),
  n: () => stepTopic(1),
  p: () => stepTopic(-1),
  u: () => drawn.cluster?.topic && go(opening(drawn.cluster.topic)),
  o: () => byId("detail").querySelector("h2 a")?.click(),
  1: () => go({ ...NOTHING_OPEN, view: "topics" }),
  2: () => go({ ...NOTHING_OPEN, view: "events" }),
  3: () => go({ ...NOTHING_OPEN, view: "alone" }),
  t: switchTheme,
  "?": () => byId("help").showModal(),
  Escape: () => go({ ...NO_PERIOD, q: null }, { replace: true }),
};

function onKey(press) {
  if (press.ctrlKey || press.metaKey || press.altKey || press.isComposing || byId("help").open) return;
  let action = KEYS[press.key];
  if (press.target === byId("search")) {
    if (!["Enter", "ArrowDown", "Escape"].includes(press.key)) return;
    press.target.blur();
    render();
    if (press.key !== "Escape") action = () => byId("list").querySelector(".row")?.focus();
  } else if (press.target.matches("select")) {
    return;
  } else if (press.target.matches(".row")) {
    action ??= { ArrowDown: KEYS.j, ArrowUp: KEYS.k, ArrowRight: () => byId("detail").focus() }[press.key];
  }
  if (!action) return;
  press.preventDefault();
  action();
}

function listen() {
  setTheme(withStorage((storage) => storage.getItem("newsloom-theme")));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => render());
  addEventListener("resize", () => store.revision && drawActivity(listingAt(currentPlace())));
  byId("theme").addEventListener("click", switchTheme);
  byId("show-help").addEventListener("click", KEYS["?"]);
  byId("search").addEventListener("input", ({ target }) =>
    go(
      { ...NOTHING_OPEN, q: target.value },
      { replace: Boolean(currentPlace().q), delay: store.events.size > 5000 ? 120 : 0 },
    ),
  );
  for (const name of ["sort", "stream"]) {
    byId(name).addEventListener("change", ({ target }) => go({ ...NOTHING_OPEN, [name]: target.value }));
  }
}
