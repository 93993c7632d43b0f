// Building elements. Text only ever becomes a text node; nothing here parses markup.

const PAGE = 30;

const byId = (id) => document.getElementById(id);

/** `name` is a tag with optional classes, as in "a.row". Absent attributes and children are skipped. */
function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined || value === false) continue;
    if (key === "style") Object.assign(element.style, value);
    else if (typeof value === "function") element.addEventListener(key, value);
    else element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Replaces the children, and keeps the keyboard on the element with the same `data-key`. */
function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

function webAddress(url) {
  try {
    const parsed = new URL(url);
    return ["http:", "https:"].includes(parsed.protocol) ? parsed.href : null;
  } catch {
    return null;
  }
}

/** A link if `url` is http(s), else only the content. */
function outwardLink(url, key, content) {
  const href = webAddress(url);
  const attributes = { href, target: "_blank", rel: "noopener noreferrer", "data-key": key };
  return href ? el("a.outward", attributes, content) : content;
}

const facts = (...items) =>
  el(
    "p.facts",
    null,
    present(items).map((item) => el("span", null, item)),
  );

/** Draws `shown.count` of the items, and more as the reader nears the end. */
function paged(items, shown, draw) {
  const list = el("ol", null, items.slice(0, shown.count).map(draw));
  if (items.length <= shown.count) return list;
  const showMore = () => {
    const start = shown.count;
    shown.count += PAGE;
    list.append(...items.slice(start, shown.count).map((item, offset) => draw(item, start + offset)));
    if (items.length <= shown.count) more.remove();
  };
  const more = el("button.more", { type: "button", click: showMore }, "Show more");
  shown.observer?.disconnect();
  shown.observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore());
  shown.observer.observe(more);
  return [list, more];
}
