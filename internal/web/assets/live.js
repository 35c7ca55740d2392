// Keeps a page current by asking for its own address again, says so when that fails, and copies commands.
// The pages are complete without it.
"use strict";

const period = 2000;
const oldAfter = 10000;
const root = document.documentElement;
let answeredAt = Date.now();
let title = document.title;
let icon = document.querySelector("link[rel=icon]").getAttribute("href");
let etag = "";
let asking = false;

async function ask() {
  if (asking) return;
  asking = true;
  const askedAt = Date.now();
  try {
    const answer = await fetch(location.href, {headers: etag ? {"If-None-Match": etag} : {}, signal: AbortSignal.timeout(30000)});
    if (answer.status !== 304) {
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
      // This throws on anything that is not one of our pages, such as a tunnel's error.
      title = fresh.querySelector("#page").ownerDocument.title;
      icon = fresh.querySelector("link[rel=icon]").getAttribute("href");
      const focused = document.activeElement;
      update(document.getElementById("page"), fresh.getElementById("page"));
      if (focused !== document.activeElement && focused.isConnected) focused.focus({preventScroll: true});
      etag = answer.headers.get("ETag");
    }
    // An answer that was under way while the laptop slept is as old as its question.
    answeredAt = askedAt;
  } catch {
    // The page grows old, which showAge says.
  }
  asking = false;
  showAge();
}

// Date.now, unlike a timer, goes on while a laptop sleeps.
function showAge() {
  const old = Date.now() - answeredAt > oldAfter;
  const time = new Date(answeredAt).toISOString().slice(0, 19).replace("T", " ");
  const warning = old ? `This page is old. shootcare serve last answered at ${time} UTC. Still trying.` : "";
  const banner = document.getElementById("old");
  if (banner.textContent !== warning) banner.textContent = warning;
  root.classList.toggle("old", old);
  document.title = old ? "Old: " + title : title;
  const link = document.querySelector("link[rel=icon]");
  const wanted = old ? "/assets/unknown.svg" : icon;
  if (link.getAttribute("href") !== wanted) link.setAttribute("href", wanted);
}

// update makes a node like a fresh one, and touches only what differs. That keeps focus, typed text, selection and scroll.
function update(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) updateText(node, fresh.data);
    return;
  }
  if (node.isEqualNode(fresh)) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || name === "data-said") continue;
    const value = fresh.getAttribute(name);
    if (value === null) node.removeAttribute(name);
    else if (value !== node.getAttribute(name)) node.setAttribute(name, value);
  }
  const kept = new Map(keyed(node));
  const wanted = keyed(fresh);
  const wantedKeys = new Set(wanted.map(([key]) => key));
  for (const [key, child] of kept) if (!wantedKeys.has(key)) child.remove();
  let next = node.firstChild;
  for (const [key, child] of wanted) {
    const present = kept.get(key);
    if (present) update(present, child);
    if (present && present === next) next = next.nextSibling;
    else node.insertBefore(present ?? child, next);
  }
}

// keyed names each child by its kind and its data-key or id, and numbers those that are alike.
function keyed(parent) {
  const seen = new Map();
  return [...parent.childNodes].map((child) => {
    const kind = `${child.nodeName} ${child.dataset?.key ?? child.id ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return [`${kind} ${seen.get(kind)}`, child];
  });
}

function updateText(node, text) {
  let same = 0;
  while (same < text.length && node.data[same] === text[same]) same++;
  node.replaceData(same, node.data.length - same, text.slice(same));
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button.copy");
  if (!button) return;
  const command = button.closest(".command").querySelector("code");
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.dataset.said = "Copied";
  } catch {
    getSelection().selectAllChildren(command);
    button.dataset.said = "Selected";
  }
  document.getElementById("said").textContent = button.dataset.said;
  setTimeout(() => {
    delete button.dataset.said;
    document.getElementById("said").textContent = "";
  }, period);
});

function tick() {
  // A hidden tab's timers are slowed, so there only a question that has failed or hangs shows that the page is old.
  if (asking || !document.hidden) showAge();
  ask();
}

root.classList.add("live");
setInterval(tick, period);
document.addEventListener("visibilitychange", tick);
