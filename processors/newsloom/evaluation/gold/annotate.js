// Turns keys and clicks into requests. They run strictly in turn, so typing ahead is safe.

import { $, drawCursor, drawError, drawHelp, drawPair, drawScreen } from "./draw.js";

const PAGE = 40;
const NO_PAIR = { text: "", shared: [] };
const WHOLE_LIST = { query: "", members_only: false, limit: PAGE };

let corpus;
let screen;
let cursor = 0;
let queue = Promise.resolve();
let waiting = 0;
let failures = 0;

async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => {
    throw new Error("the server does not answer. Start it again; earlier decisions are safe");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function enqueue(task) {
  const failuresBefore = failures;
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue
    // Keys typed ahead of a failure were meant for a screen that never came.
    .then(() => failures === failuresBefore && task())
    .then(() => waiting === 1 && showPair())
    .catch((error) => {
      failures += 1;
      drawError(`Not done: ${error.message}.`);
    })
    .finally(() => {
      waiting -= 1;
      document.body.ariaBusy = waiting > 0;
    });
}

async function showPair() {
  const row = screen.rows[cursor];
  const pair = row ? await ask(`api/pair?article=${screen.place.article}&other=${row.article}`) : NO_PAIR;
  drawPair(screen, row, pair);
}

const listOf = (place) => JSON.stringify([place.article, place.level, place.query, place.members_only]);

async function send(action, changes = {}, other = null) {
  const before = screen?.place;
  screen = await ask("api/command", { corpus, action, other, place: { ...before, ...changes } });
  if (before && listOf(before) !== listOf(screen.place)) {
    cursor = 0;
    screen.place.limit = PAGE;
  }
  cursor = Math.max(0, Math.min(cursor, screen.rows.length - 1));
  screen.place.limit = Math.max(screen.place.limit, screen.rows.length);
  drawError("");
  drawScreen(screen);
  drawCursor(cursor);
}

const show = (changes) => send("show", changes);
const showMore = () => show({ limit: screen.rows.length + PAGE });
const open = (article) => show({ ...WHOLE_LIST, article: Math.max(0, Math.min(article, screen.total - 1)) });

async function moveCursor(index) {
  if (index >= screen.rows.length && screen.more) await showMore();
  cursor = Math.max(0, Math.min(index, screen.rows.length - 1));
  drawCursor(cursor);
}

const onCandidate = (task) => () => screen.rows[cursor] && task(screen.rows[cursor]);
const isMember = (row) => row.same.includes(screen.place.level);
const toggle = onCandidate((row) => send(isMember(row) ? "leave" : "join", {}, row.article));
const scrollTexts = (pages) => () => {
  for (const pane of [$("#current"), $("#candidate")]) pane.scrollBy(0, pages * pane.clientHeight);
};
const focus = (selector) => () => {
  $(selector).focus();
  $(selector).select();
};

// `now` runs at the key press, as the next keys depend on it; `run` waits its turn.
const COMMANDS = {
  down: { keys: ["J", "ArrowDown"], help: "Next candidate", run: () => moveCursor(cursor + 1), repeats: true },
  up: { keys: ["K", "ArrowUp"], help: "Previous candidate", run: () => moveCursor(cursor - 1), repeats: true },
  toggle: {
    keys: ["Space"],
    help: "Same event or topic, with all that it is grouped with; again to take it out",
    run: toggle,
  },
  accept: {
    keys: ["Y"],
    help: "Same event or topic, and on to the next candidate",
    run: onCandidate((row) => send("join", {}, row.article).then(() => moveCursor(cursor + 1))),
  },
  move: {
    keys: ["M"],
    help: "Move only the candidate here, out of its group",
    run: onCandidate((row) => send("move", {}, row.article)),
  },
  leave: { keys: ["X"], help: "Take the one under review out of its group", run: () => send("leave") },
  review: { keys: ["Enter"], help: "Done: on to the next one to review", run: () => send("review") },
  reviewAll: { keys: ["Shift+Enter"], help: "Done with its whole group", run: () => send("review-all") },
  skip: { keys: ["N"], help: "Skip to the next one to review", run: () => send("next") },
  previous: { keys: ["H", "ArrowLeft"], help: "Previous article", run: () => open(screen.place.article - 1) },
  next: { keys: ["L", "ArrowRight"], help: "Next article", run: () => open(screen.place.article + 1) },
  open: { keys: ["O"], help: "Review the candidate", run: onCandidate((row) => open(row.article)) },
  go: { keys: ["G"], help: "Go to an article by number", now: focus("#position") },
  search: { keys: ["/"], help: "Search; Enter goes to the results", now: focus("#query") },
  threshold: { keys: ["T"], help: "Set the threshold", now: focus("#threshold") },
  members: {
    keys: ["E"],
    help: "List this event or topic",
    run: () => show({ ...WHOLE_LIST, members_only: !screen.place.members_only }),
  },
  back: { keys: ["Escape"], help: "Back to the similar ones", run: () => show(WHOLE_LIST) },
  readOn: { keys: ["F"], help: "Scroll both texts down", run: scrollTexts(0.8), repeats: true },
  readBack: { keys: ["B"], help: "Scroll both texts up", run: scrollTexts(-0.8), repeats: true },
  undo: { keys: ["U", "Ctrl+Z"], help: "Undo, even after a restart", run: () => send("undo") },
  redo: { keys: ["R", "Ctrl+Shift+Z"], help: "Redo", run: () => send("redo") },
  events: { keys: ["1"], help: "Group articles into events", run: () => show({ ...WHOLE_LIST, level: "events" }) },
  topics: { keys: ["2"], help: "Group events into topics", run: () => show({ ...WHOLE_LIST, level: "topics" }) },
  help: { keys: ["?"], help: "This list", now: () => $("#help").showModal() },
};

function perform(command) {
  command.now?.();
  if (command.run) enqueue(command.run);
}

function keyName(event) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const control = event.ctrlKey || event.metaKey;
  // Layouts differ in which signs and digits need Shift.
  const shift = event.shiftKey && (control || event.key.length > 1);
  return [event.altKey && "Alt", control && "Ctrl", shift && "Shift", key].filter(Boolean).join("+");
}

document.addEventListener("keydown", (event) => {
  const key = keyName(event);
  if ($("#help").open || event.isComposing) return;
  if (event.target.matches("input")) {
    if (!["Enter", "Escape"].includes(key) && !(key === "ArrowDown" && event.target.id === "query")) return;
    event.preventDefault();
    $("#rows").focus();
    if (key === "Escape") perform(COMMANDS.back);
    return;
  }
  if (event.target.matches("button") && ["Enter", "Space"].includes(key)) return;
  const command = Object.values(COMMANDS).find(({ keys }) => keys.includes(key));
  if (!command) return;
  event.preventDefault();
  // A key held down must not label articles unseen.
  if (!event.repeat || command.repeats) perform(command);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const row = target.closest("li");
  if (button || row) $("#rows").focus({ preventScroll: true });
  if (button) perform(COMMANDS[button.dataset.command]);
  if (row) enqueue(() => moveCursor(Number(row.id.replace("row-", ""))));
  if (target.matches(".tick")) enqueue(toggle);
});

$(".scroller").addEventListener("scrollend", ({ target }) => {
  const atEnd = target.scrollTop + target.clientHeight >= target.scrollHeight - 2;
  if (!atEnd || !screen.more || waiting) return;
  enqueue(async () => {
    const { scrollTop } = target;
    await showMore();
    target.scrollTop = scrollTop;
  });
});

let typed = 0;
$("#query").addEventListener("input", ({ target: { value } }) => {
  const turn = ++typed;
  // Of the letters typed while a search runs, only the last starts another.
  enqueue(() => turn === typed && show({ ...WHOLE_LIST, query: value }));
});
$("#threshold").addEventListener("change", ({ target }) => {
  const threshold = Math.max(0, Math.min(target.valueAsNumber || 0, 1));
  enqueue(() => show({ threshold }));
});
$("#position").addEventListener("change", ({ target }) => {
  const article = Math.round(target.valueAsNumber) - 1;
  enqueue(() => open(Number.isNaN(article) ? screen.place.article : article));
});

drawHelp(COMMANDS);
$("#rows").focus();
enqueue(async () => {
  const start = await ask("api/start");
  corpus = start.corpus;
  $("#corpus").textContent = start.name;
  await show(start.place);
});
