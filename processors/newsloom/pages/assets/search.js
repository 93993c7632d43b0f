// Search by the starts of words, whatever their case and accents.

const PLAIN_LETTERS = { đ: "d", ł: "l", ø: "o", ß: "ss", ς: "σ", ı: "i", "’": "'" };
const UNSPACED =
  /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

function folded(text) {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(lower)) return lower;
  return lower
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[đłøßςı’]/g, (letter) => PLAIN_LETTERS[letter]);
}

/** Null for an empty query. */
function parseQuery(text) {
  const words = [...folded(text).matchAll(/["“”]([^"“”]+)["“”]|[^\s"“”]+/g)].map(
    (found) => found[1] ?? found[0],
  );
  if (!words.length) return null;
  const patterns = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return new RegExp(UNSPACED.test(word) ? literal : `(?<![\\p{L}\\p{N}])${literal}`, "gu");
  });
  return { exact: text.trim(), words, patterns };
}

const hasAll = (text, query) =>
  query.words.every((word) => text.includes(word)) &&
  query.patterns.every((pattern) => text.search(pattern) >= 0);

const articleText = (article) => `${article.title}\n${article.source ?? ""}`;
const isNamed = (article, query) => article.id === query.exact || article.url === query.exact;
const articleMatches = (article, query) =>
  isNamed(article, query) || hasAll(folded(articleText(article)), query);

function eventMatches(event, query) {
  event.searchText ??= folded(
    [event.title, ...event.keywords, ...event.articles.map(articleText)].join("\n"),
  );
  return (
    hasAll(event.searchText, query) ||
    event.id === query.exact ||
    event.topic?.id === query.exact ||
    event.articles.some((article) => isNamed(article, query))
  );
}

/** `text` as nodes, with what the query found marked. */
function marked(text, query) {
  if (!query) return text;
  const letters = [...text];
  const pieces = letters.map(folded);
  const letterAt = pieces.flatMap((piece, index) => Array(piece.length).fill(index));
  const isFound = letters.map(() => false);
  for (const pattern of query.patterns) {
    for (const found of pieces.join("").matchAll(pattern)) {
      isFound.fill(true, letterAt[found.index], letterAt[found.index + found[0].length] ?? letters.length);
    }
  }
  const nodes = [];
  for (let start = 0, end = 1; end <= letters.length; end++) {
    if (isFound[end] === isFound[start]) continue;
    const run = letters.slice(start, end).join("");
    nodes.push(isFound[start] ? el("mark", null, run) : run);
    start = end;
  }
  return nodes;
}
