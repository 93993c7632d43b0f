// Where the cards come from: the page itself in a report, the server when live.

const isLive = !byId("cards");
const POLL_MILLISECONDS = 1000;

async function loadEmbedded() {
  const text = atob(byId("cards").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  applyChanges(await new Response(json).json());
  byId("cards").remove();
  render();
}

async function followServer() {
  const button = byId("live");
  let [cursor, paused, pressing] = ["", false, false];
  const showState = (state) => {
    button.dataset.state = button.textContent = state;
    button.title = paused ? "Resume updates" : "Pause updates";
    button.hidden = false;
  };
  button.addEventListener("click", () => showState((paused = !paused) ? "Paused" : "Live"));
  // Redrawing between a press and its release would swallow the click.
  addEventListener("pointerdown", () => (pressing = true));
  for (const name of ["pointerup", "pointercancel", "pointerover", "contextmenu"]) {
    addEventListener(name, ({ buttons, type }) => (pressing &&= type === "pointerover" && buttons > 0));
  }
  for (;;) {
    let busy = 0;
    if (!paused && !document.hidden) {
      const changes = await fetchChanges(cursor);
      if (!paused) showState(changes ? "Live" : "Reconnecting");
      if (changes && !paused && !pressing) {
        const start = performance.now();
        cursor = changes.cursor;
        if (applyChanges(changes)) render();
        if (!changes.complete) busy = performance.now() - start;
      }
    }
    // On a slow machine, updates take at most a sixth of the page's time.
    await new Promise((resolve) => setTimeout(resolve, Math.max(POLL_MILLISECONDS, 5 * busy)));
  }
}

async function fetchChanges(cursor) {
  try {
    const response = await fetch(`changes?cursor=${cursor}`, { signal: AbortSignal.timeout(60e3) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}
