// Draws the page. Articles' text only ever becomes text nodes.

export const $ = (selector) => document.querySelector(selector);

const WORDS = /([\p{L}\p{M}\p{N}]+)/u;
const DAY = 86_400_000;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function marked(text, words) {
  const wanted = new Set(words);
  const pieces = [""];
  for (const piece of text.split(WORDS)) {
    if (wanted.has(piece.normalize("NFKC").toLowerCase())) pieces.push(element("mark", {}, piece), "");
    else pieces[pieces.length - 1] += piece;
  }
  return pieces;
}

function when(row, current) {
  if (!row.day || !current.day || row === current) return row.day ?? "undated";
  const days = Math.round((Date.parse(row.day) - Date.parse(current.day)) / DAY);
  return days ? `${counted(Math.abs(days), "day")} ${days > 0 ? "later" : "earlier"}` : "same day";
}

function facts(row, current) {
  const badge = (level, text) => {
    const same = row === current || row.same.includes(level);
    return element("span", { className: same ? "badge same" : "badge" }, text);
  };
  return [
    element("span", {}, when(row, current)),
    row.source && element("span", {}, row.source),
    row.event_articles > 1 && badge("events", `event of ${counted(row.event_articles, "article")}`),
    row.topic_events > 1 && badge("topics", `topic of ${counted(row.topic_events, "event")}`),
    row.reviewed && element("span", { className: "badge" }, "reviewed"),
  ].filter(Boolean);
}

function drawArticle(pane, row, current, text, shared) {
  pane.querySelector("h2").replaceChildren(...marked(row?.headline ?? "", shared));
  pane.querySelector(".facts").replaceChildren(...(row ? facts(row, current) : []));
  pane.querySelector(".text").replaceChildren(...marked(text, shared));
  if (pane.dataset.article !== String(row?.article)) pane.scrollTop = 0;
  pane.dataset.article = row?.article;
}

/** Both articles side by side, with the words that they share marked. */
export function drawPair({ current }, row, { text, shared }) {
  drawArticle($("#current"), current, current, current.text, shared);
  drawArticle($("#candidate"), row, current, text, shared);
}

function listCaptions({ place, rows, more }) {
  const [group, items] = place.level === "events" ? ["event", "articles"] : ["topic", "events"];
  const end = (text) => (more ? "Move down for more." : text);
  if (place.query.trim()) return ["Search results", end(rows.length ? "No more matches." : "No match.")];
  if (place.members_only) return [`In this ${group}`, end(`No other ${items}. Esc goes back.`)];
  const reason = place.threshold ? `reaches ${place.threshold}` : "shares a word";
  return [`Similar ${items}`, end(`Nothing else ${reason}. Press / to search the rest.`)];
}

export function drawScreen(screen) {
  const { place, current, rows, reviewed, total } = screen;
  $("#reviewed").textContent = `${reviewed.toLocaleString("en")} of ${total.toLocaleString("en")} reviewed`;
  Object.assign($("#progress"), { max: total, value: reviewed });
  $("#total").textContent = total.toLocaleString("en");
  $("#position").max = total;
  const values = { position: place.article + 1, threshold: place.threshold, query: place.query };
  for (const [id, value] of Object.entries(values)) {
    if (document.activeElement.id !== id) $(`#${id}`).value = value;
  }
  $("#group").textContent = place.level.slice(0, -1);
  $("#notice").textContent = screen.notice;
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaPressed = button.dataset.command === place.level;
  }
  [$("#list-title").textContent, $("#list-end").textContent] = listCaptions(screen);
  const items = rows.map((row, index) =>
    element(
      "li",
      { id: `row-${index}`, role: "option", ariaSelected: row.same.includes(place.level) },
      element("span", { className: "tick" }),
      element("span", { className: "headline", dir: "auto" }, row.headline),
      element("span", { className: "score" }, row.score.toFixed(3)),
      element("p", { className: "facts" }, ...facts(row, current)),
    ),
  );
  $("#rows").replaceChildren(...items);
}

export function drawCursor(index) {
  $("li.cursor")?.classList.remove("cursor");
  const item = $(`#row-${index}`);
  item?.classList.add("cursor");
  item?.scrollIntoView({ block: "nearest" });
  $("#rows").setAttribute("aria-activedescendant", item?.id ?? "");
}

export function drawHelp(commands) {
  const names = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
  for (const { keys, help } of Object.values(commands)) {
    const caps = keys.map((key) => element("kbd", {}, names[key] ?? key));
    $("#help dl").append(element("dt", {}, ...caps), element("dd", {}, help));
  }
}

export function drawError(message) {
  Object.assign($("#error"), { hidden: !message, textContent: message });
}
