const MOST_PIXELS_A_SECOND = 500;
const WIDEST_SHEET = 8e6; // Browsers cannot lay out much more.
const FIRST_VIEW_SECONDS = 30;
// After a seek, an MP3 decoder is silent for a frame or two.
const LEAD_IN_SECONDS = 0.06;
const NARROWEST_LABEL = 24;
const RULER_HEIGHT = 24;
const TICKS = [0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const HUES = [40, 212, 150, 335, 268, 14, 185, 85, 300, 236];
const GREY = "220 6%";
const LABEL_PIXELS = 90;
const STEP_SECONDS = 5;
const CURVE_GAP_SECONDS = 0.7;

const $ = (id) => document.getElementById(id);
const [audio, scroller, sheet] = ["audio", "scroller", "sheet"].map($);
const timeline = JSON.parse($("timeline").textContent);
const peaks = timeline.peaks.map(bytes);
const tiers = timeline.tiers.map(readTier);
const segments = tiers.flatMap((tier) => tier.segments);
const seconds = segments.reduce((last, { end }) => Math.max(last, end), timeline.seconds || 0.001);

let scale = 0; // pixels a second
let chosen = null;
const wanted = new Set(); // the labels to show; none means all
const isShown = ({ kind }) => !wanted.size || wanted.has(kind);
let stopAt = null;
let stopTimer = 0;
let nextFrame = 0;

function bytes(base64) {
  const text = atob(base64);
  const result = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) result[at] = text.charCodeAt(at);
  return result;
}

function readTier({ name, levels }, tier) {
  const read = ([start, end, label, kind, facts], level) => {
    return { start: start / 1000, end: end / 1000, label, kind, facts, level, tier };
  };
  const all = levels.flatMap((spans, level) => spans.map((span) => read(span, level)));
  return { name, levels: levels.length, segments: all.sort((a, b) => a.start - b.start) };
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const percent = (time) => `${(100 * time) / seconds}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function clock(time, decimals) {
  const two = (number) => String(number % 60).padStart(2, "0");
  const [whole, fraction] = time.toFixed(decimals).split(".");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60)];
  const head = hours ? `${hours}:${two(minutes)}` : minutes;
  return `${head}:${two(whole)}${fraction ? `.${fraction}` : ""}`;
}

// Building

function buildLegend() {
  const kinds = new Map();
  for (const { kind } of segments) kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
  const tints = new Map();
  let coloured = 0;
  for (const [kind, count] of [...kinds].sort((a, b) => b[1] - a[1])) {
    const hue = HUES[coloured % HUES.length] + 11 * Math.floor(coloured / HUES.length);
    const round = Math.floor(coloured / HUES.length);
    const tint = kind === "unfamiliar" ? GREY : `${hue} ${[75, 40, 95, 25][round % 4]}%`;
    tints.set(kind, `--tint: ${tint}; --shade: ${[0, -9, 6][round % 3]}%`);
    coloured += kind !== "unfamiliar";
    const item = add($("legend"), "button", { ariaPressed: "false" });
    add(item, "i").style.cssText = tints.get(kind);
    item.append(`${kind} `);
    add(item, "span", { className: "quiet", textContent: count });
    item.onclick = () => {
      item.ariaPressed = !wanted.delete(kind) && Boolean(wanted.add(kind));
      for (const segment of segments) segment.button.hidden = !isShown(segment);
      drawOverview();
      if (wanted.has(kind) && chosen?.kind !== kind) stepInTime(1, (other) => other.kind === kind);
    };
    for (const segment of segments) if (segment.kind === kind) segment.tint = tint;
  }
  for (const segment of segments) segment.colours = tints.get(segment.kind);
}

function buildCurve(curve) {
  const heading = add($("names"), "div", { className: "name rating", textContent: curve.name });
  for (const end of curve.ends) add(heading, "small", { textContent: +end.toPrecision(2) });
  curve.canvas = add(sheet, "canvas", { className: "curve", role: "img", ariaLabel: curve.name });
  curve.canvas.onclick = $("wave").onclick;
}

function buildLane({ name, levels, segments }) {
  const heading = add($("names"), "div", { className: "name", textContent: name, title: name });
  const lane = add(sheet, "div", { className: "lane", role: "group", ariaLabel: name });
  for (const element of [heading, lane]) element.style.setProperty("--levels", levels);
  for (const segment of segments) {
    const { start, end, label, kind, facts, level, colours } = segment;
    const textContent = facts.find(([name]) => name === "text")?.[1] ?? kind;
    const button = add(lane, "button", { className: "segment", textContent, title: label });
    // One stop a lane, or Tab would take thousands of presses to get past.
    button.tabIndex = segment === segments[0] ? 0 : -1;
    button.style.cssText = `--at: ${level}; ${colours}`;
    Object.assign(button.style, { left: percent(start), width: percent(end - start) });
    button.onclick = () => playSegment(segment);
    // Not for a mouse: the details could grow over the segment before the click is complete.
    button.onfocus = () => button.matches(":focus-visible") && choose(segment);
    segment.button = button;
  }
}

function loadSound() {
  const pieces = [...document.querySelectorAll(".sound")].map((piece) => {
    piece.remove();
    return bytes(piece.textContent);
  });
  audio.src = URL.createObjectURL(new Blob(pieces, { type: timeline.mediaType }));
}

// Drawing

function pen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = getComputedStyle(canvas).color;
  return { context, width, height };
}

function drawPeaks({ context, width }, from, to, top, bottom) {
  const step = ((to - from) * timeline.peaksASecond) / width;
  const height = (bottom - top) / peaks.length;
  peaks.forEach((channel, row) => {
    for (let x = 0; x < width; x++) {
      const first = Math.floor(from * timeline.peaksASecond + x * step);
      const near = channel.subarray(first, first + Math.ceil(step));
      const size = Math.max(1, (height * near.reduce((a, b) => Math.max(a, b), 0)) / 255);
      context.fillRect(x, top + (row + 0.5) * height - size / 2, 1, size);
    }
  });
}

function drawCurve({ canvas, ends: [least, most], points }, from, to) {
  const { context, width, height } = pen(canvas);
  const y = (value) => height - 5 - ((height - 10) * (value - least)) / (most - least);
  context.globalAlpha = 0.25;
  context.fillRect(0, y((least + most) / 2), width, 1);
  Object.assign(context, { globalAlpha: 1, strokeStyle: context.fillStyle, lineWidth: 2 });
  let before = -Infinity;
  for (const [time, value] of points) {
    if (time < from - 1 || time > to + 1) continue;
    const x = (time - from) * scale;
    if (time - before > CURVE_GAP_SECONDS) context.moveTo(x - 1, y(value));
    context.lineTo(x, y(value));
    before = time;
  }
  context.stroke();
}

function drawOverview() {
  const drawing = pen($("whole"));
  const { context, width, height } = drawing;
  drawPeaks(drawing, 0, seconds, 4, height - 12);
  for (const { start, end, tint } of segments.filter(isShown)) {
    context.fillStyle = `hsl(${tint} 55%)`;
    const size = Math.max(wanted.size ? 3 : 0, ((end - start) / seconds) * width);
    context.fillRect((start / seconds) * width, height - 9, size, 7);
  }
}

function view() {
  const from = scroller.scrollLeft / scale;
  return [from, from + scroller.clientWidth / scale];
}

function drawView() {
  const [from, to] = view();
  const drawing = pen($("wave"));
  const { context, height } = drawing;
  drawPeaks(drawing, from, to, RULER_HEIGHT + 2, height - 6);
  const tick = TICKS.find((step) => step * scale >= 84) ?? TICKS.at(-1);
  context.font = "11px system-ui, sans-serif";
  context.fillStyle = getComputedStyle($("summary")).color;
  for (let count = Math.floor(from / tick); count * tick < to; count++) {
    const x = Math.round((count * tick - from) * scale);
    context.fillRect(x, 4, 1, 14);
    context.fillText(clock(count * tick, tick < 1 ? 1 : 0), x + 5, 15);
  }
  for (const curve of timeline.curves) drawCurve(curve, from, to);
  Object.assign($("window").style, { left: percent(from), width: percent(to - from) });
  // A label slides along a segment whose start has scrolled out of view.
  for (const segment of segments) {
    const cut = segment.start < from && from < segment.end;
    const indent = cut ? `${(from - segment.start) * scale + 6}px` : "";
    if (indent !== (segment.indent ?? "")) segment.button.style.textIndent = segment.indent = indent;
  }
}

function drawCursor() {
  const time = audio.currentTime;
  $("cursor").style.transform = `translateX(${time * scale}px)`;
  $("mark").style.transform = `translateX(${(time / seconds) * $("overview").clientWidth}px)`;
  $("clock").textContent = `${clock(time, 1)} / ${clock(seconds, 1)}`;
}

// Moving about

function zoom(asked, x) {
  const width = scroller.clientWidth;
  // Unless told otherwise, the cursor stays where it is if it shows, and the middle if not.
  const cursor = audio.currentTime * scale - scroller.scrollLeft;
  x ??= cursor >= -1 && cursor <= width ? cursor : width / 2;
  const anchor = scale ? (scroller.scrollLeft + x) / scale : 0;
  scale = Math.max(width / seconds, Math.min(asked, MOST_PIXELS_A_SECOND, WIDEST_SHEET / seconds));
  sheet.style.width = `${seconds * scale}px`;
  for (const canvas of sheet.querySelectorAll("canvas")) canvas.style.width = `${width}px`;
  for (const { start, end, button } of segments) {
    button.classList.toggle("narrow", (end - start) * scale < NARROWEST_LABEL);
  }
  scroller.scrollLeft = anchor * scale - x;
  drawView();
  drawCursor();
}

function reveal(start, end = start) {
  const [from, to] = view();
  if (end < from || start > to) scroller.scrollLeft = start * scale - scroller.clientWidth / 10;
}

function seek(time) {
  stopAt = null;
  audio.currentTime = Math.max(0, Math.min(time, seconds));
  reveal(audio.currentTime);
  drawCursor();
}

function choose(segment) {
  if (segment === chosen) return;
  seek(segment.start);
  chosen?.button.removeAttribute("aria-current");
  chosen = segment;
  const { start, end, label, facts, button } = segment;
  button.setAttribute("aria-current", "true");
  button.parentNode.querySelector('[tabindex="0"]').tabIndex = -1;
  button.tabIndex = 0;
  $("label").textContent = label;
  const times = `${clock(start, 3)} to ${clock(end, 3)} (${(end - start).toFixed(2)} s)`;
  $("place").textContent = `${tiers[segment.tier].name} · ${times}`;
  $("facts").replaceChildren();
  for (const [name, fact] of facts) {
    const pair = add($("facts"), "div");
    add(pair, "dt", { textContent: name });
    add(pair, "dd", { textContent: fact });
  }
}

// The next segment after the cursor, or the one before it. Past the last comes the first.
function stepInTime(along, fits = isShown) {
  const all = segments.filter(fits).sort((a, b) => along * (a.start - b.start));
  const atChosen = chosen && all.includes(chosen) && audio.currentTime >= chosen.start - 0.1 && audio.currentTime <= chosen.end + 0.1;
  const after = ({ start }) => along * (start - audio.currentTime) > -0.01;
  const next = (atChosen ? all[all.indexOf(chosen) + 1] : all.find(after)) ?? all[0];
  if (!next) return;
  choose(next);
  seek(next.start);
}

function step(along, across) {
  const [from] = view();
  let next = segments.find((segment) => isShown(segment) && segment.end > from);
  if (chosen) {
    const near = tiers[chosen.tier + across]?.segments.filter((s) => isShown(s) || s === chosen);
    const lane = near?.length ? near : [chosen];
    const distance = ({ start, end }) => Math.max(start - chosen.start, chosen.start - end, 0);
    next = along
      ? (lane[lane.indexOf(chosen) + along] ?? chosen)
      : lane.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  }
  if (!next) return;
  choose(next);
  next.button.focus();
}

// Playing

function play() {
  audio.play().catch((error) => {
    // A pause that overtakes the start is no trouble.
    if (error.name !== "AbortError") $("trouble").textContent = "The sound cannot be played here.";
  });
}

function playSegment(segment) {
  choose(segment);
  stopAt = segment.end;
  audio.currentTime = Math.max(0, segment.start - LEAD_IN_SECONDS);
  play();
  watchForEnd();
}

// A timer, since "timeupdate" comes only four times a second and hidden tabs draw no frames.
function watchForEnd() {
  clearTimeout(stopTimer);
  if (stopAt === null || audio.paused) return;
  const left = stopAt - audio.currentTime;
  if (left > 0.002) {
    stopTimer = setTimeout(watchForEnd, Math.min(100, (1000 * left) / audio.playbackRate));
  } else {
    audio.pause();
    stopAt = null;
  }
}

function toggle() {
  if (!audio.paused) return audio.pause();
  if (audio.ended) stopAt = null;
  reveal(audio.currentTime);
  play();
}

function animate(before = audio.currentTime) {
  cancelAnimationFrame(nextFrame);
  const now = audio.currentTime;
  const [, to] = view();
  // The view turns the page only as the cursor leaves it, so people may look elsewhere.
  if (before <= to && now > to) reveal(now);
  drawCursor();
  $("play").textContent = audio.paused ? "Play" : "Pause";
  if (!audio.paused) nextFrame = requestAnimationFrame(() => animate(now));
}

// Wiring

const KEYS = {
  ArrowLeft: ({ shiftKey }) => (shiftKey ? seek(audio.currentTime - STEP_SECONDS) : step(-1, 0)),
  ArrowRight: ({ shiftKey }) => (shiftKey ? seek(audio.currentTime + STEP_SECONDS) : step(1, 0)),
  n: () => stepInTime(1),
  p: () => stepInTime(-1),
  ArrowUp: () => step(0, -1),
  ArrowDown: () => step(0, 1),
  " ": toggle,
  Enter: () => chosen && playSegment(chosen),
  "+": () => zoom(scale * 2),
  "=": () => zoom(scale * 2),
  "-": () => zoom(scale / 2),
};

function isOurs({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || !(key in KEYS)) return false;
  if (key === "ArrowUp" || key === "ArrowDown") return target.matches(".segment");
  return !(target.matches(".controls button, #legend button") && (key === " " || key === "Enter"));
}

document.onkeydown = (event) => {
  if (!isOurs(event)) return;
  event.preventDefault();
  KEYS[event.key](event);
};
// Firefox presses a button when Space is released, even if its descent was cancelled.
document.onkeyup = (event) => {
  if (isOurs(event)) event.preventDefault();
};
$("play").onclick = toggle;
$("zoom-in").onclick = KEYS["+"];
$("zoom-out").onclick = KEYS["-"];
$("zoom-all").onclick = () => zoom(0);
$("next").onclick = KEYS.n;
$("previous").onclick = KEYS.p;
$("wave").onclick = ({ offsetX }) => seek((scroller.scrollLeft + offsetX) / scale);
$("overview").onpointerdown = $("overview").onpointermove = (event) => {
  if (event.buttons !== 1) return;
  $("overview").setPointerCapture(event.pointerId);
  const { left, width } = $("overview").getBoundingClientRect();
  const time = ((event.clientX - left) / width) * seconds;
  scroller.scrollLeft = time * scale - scroller.clientWidth / 2;
  seek(time);
};
scroller.onscroll = drawView;
scroller.onwheel = (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const turn = Math.max(-50, Math.min(50, event.deltaY));
  zoom(scale * 2 ** (-turn / 100), event.clientX - scroller.getBoundingClientRect().left);
};
audio.onplay = audio.onpause = audio.onseeked = () => {
  animate();
  watchForEnd();
};

function redraw() {
  drawOverview();
  // At first, three segments in four are wide enough for their label.
  const lengths = segments.map(({ start, end }) => end - start).sort((a, b) => a - b);
  const readable = Math.min(150, LABEL_PIXELS / (lengths[lengths.length >> 2] ?? Infinity));
  zoom(scale || Math.max(readable, scroller.clientWidth / FIRST_VIEW_SECONDS), 0);
}

const found = `${counted(segments.length, "segment")} in ${counted(tiers.length, "tier")}`;
$("summary").textContent = `${clock(seconds, 0)} · ${segments.length ? found : "no segments"}`;
$("details").hidden = !segments.length;
buildLegend();
tiers.forEach(buildLane);
timeline.curves.forEach(buildCurve);
loadSound();
redraw();
const first = Math.min(...tiers.map((tier) => tier.segments[0].start));
if (segments.length && first > view()[1]) seek(first);
new ResizeObserver(() => requestAnimationFrame(redraw)).observe($("overview"));
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
