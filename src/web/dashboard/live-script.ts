import { CHANGES_PATH } from "./paths.ts";

/** All that runs in the browser. Without it the pages still work, and only do not follow changes by themselves. */
export const LIVE_SCRIPT = `
const main = document.querySelector("main");
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const questions = () => [...main.querySelectorAll("[name=command]")].map(({ id }) => id).join();
let stream, stale = false, busy = false;

function show(fresh) {
  const [focused, asked] = [document.activeElement.id, questions()];
  for (const field of fresh.querySelectorAll("textarea")) field.value = document.getElementById(field.id)?.value ?? "";
  const scrolled = [...main.querySelectorAll("[id][tabindex]")].map((part) => [part.id, part.scrollLeft, part.scrollTop]);
  main.replaceChildren(...fresh.children);
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  if (questions() === asked) return;
  // Another question may now lie where a click is on its way.
  main.classList.add("settling");
  setTimeout(() => main.classList.remove("settling"), 800);
}

async function refresh() {
  stale = true;
  if (busy) return;
  for (busy = true; stale; await pause(1000)) {
    if (main.querySelector("textarea:focus, input:focus, select:focus") || !getSelection().isCollapsed) continue;
    stale = false;
    const reply = await fetch(location.href).catch(() => undefined);
    if (reply?.status === 401 || reply?.status === 404) return location.reload();
    const text = reply?.ok ? await reply.text().catch(() => "") : "";
    const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
    if (fresh && fresh.innerHTML !== main.innerHTML) show(fresh);
    if (fresh) continue;
    stale = true;
    await pause(4000);
  }
  busy = false;
}

// Only while it is seen: a browser allows six connections to a host.
function follow() {
  stream?.close();
  if (document.hidden || !("live" in main.dataset)) return;
  const own = (stream = new EventSource("${CHANGES_PATH}" + location.search));
  own.onmessage = refresh;
  own.onopen = () => (document.body.classList.remove("offline"), refresh());
  own.onerror = () => {
    document.body.classList.add("offline");
    if (own.readyState === own.CLOSED) setTimeout(() => own === stream && (refresh(), follow()), 5000);
  };
}

document.addEventListener("visibilitychange", follow);
follow();
`;
