// Draws the graph, and lets it be dragged, zoomed and walked by keyboard.

import { scatter, tick } from "./forces.js";
import { element } from "./page.js";

const TICKS = 300;
const LENGTHS = { holds: 70, produced: 95, supports: 45 };
const CONFLICT_LENGTH = 130;
const LABEL_CHARS = 26;
const LABEL_OFFSET = 23;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LABEL_ORDER = ["repository", "session", "blocked", "disputed", "passed", "event"];

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

function kindOf(node) {
  if (node.type !== "memory") return node.type;
  return node.passed ? (node.disputed ? "disputed" : "passed") : "blocked";
}

function titleOf(node) {
  const name = node.kind[0].toUpperCase() + node.kind.slice(1);
  return node.type === "memory" ? `${name} memory${node.block_check ? `: ${node.block_check}` : ""}` : name;
}

function linksOf(node) {
  const link = (label, path, query = {}) =>
    element("a", { class: "button small", href: `/console/${path}?${new URLSearchParams(query)}`.replace(/\?$/, "") }, label);
  const { id, scope, session_id: session } = node;
  if (node.type === "memory") return [link("Open", `memories/${encodeURIComponent(id)}`), link("Its neighbourhood", "graph", { memory: id })];
  if (node.type === "session") return [link("Replay", "sessions/replay", { id: session, scope }), link("Its neighbourhood", "graph", { session, scope })];
  if (node.type === "repository") return [link("Its memories", "memories", { scope }), link("Only this one", "graph", { scope })];
  return [];
}

class GraphView {
  constructor(box) {
    const graph = JSON.parse(box.dataset.graph);
    const byId = new Map(graph.nodes.map((node) => [node.id, { ...node, kind: kindOf(node), neighbours: new Set() }]));
    this.svg = box.querySelector(".canvas > svg");
    this.scene = box.querySelector("#scene");
    this.nodes = [...byId.values()].sort((a, b) => LABEL_ORDER.indexOf(a.kind) - LABEL_ORDER.indexOf(b.kind));
    this.edges = graph.edges.map(({ source, target, type }) => this.addEdge(byId.get(source), byId.get(target), type));
    this.nodes.forEach((node) => this.addNode(node));
    this.nodes[0].drawn.tabIndex = 0;
    this.aspect = Math.max(0.7, Math.min(1.4, this.svg.clientWidth / this.svg.clientHeight)) ** 0.5;
    scatter(this.nodes);
    for (let step = TICKS; step > 0; step--) tick(this.nodes, this.edges, step / TICKS, this.aspect);
    this.listen(box);
    this.fit();
    if (byId.has(graph.focus)) this.select(byId.get(graph.focus));
  }

  addEdge(from, to, type) {
    const drawn = shape("line", { class: `edge ${type}` });
    if (type === "supersedes" || type === "contradicts") drawn.setAttribute("marker-end", `url(#${type})`);
    this.scene.append(drawn);
    from.neighbours.add(to);
    to.neighbours.add(from);
    return { from, to, type, drawn, length: LENGTHS[type] ?? CONFLICT_LENGTH };
  }

  addNode(node) {
    const name = node.type === "repository" ? node.label.split("/").at(-1) : node.label.replace(/`|\*\*/g, "");
    const letters = [...name];
    node.caption = letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : name;
    node.drawn = shape(
      "g",
      { class: `node ${node.kind}`, role: "button", tabindex: -1, "aria-pressed": false, "aria-label": `${titleOf(node)}. ${node.caption}` },
      shape("circle", { class: "halo", r: node.type === "repository" ? 22 : 16 }),
      ...document.querySelector(`[data-shape=${node.kind}]`).cloneNode(true).children,
      shape("text", {}, node.caption),
    );
    node.drawn.addEventListener("focus", () => this.select(node));
    this.scene.append(node.drawn);
  }

  listen(box) {
    this.svg.addEventListener("pointerdown", (event) => this.drag(event));
    this.svg.addEventListener("keydown", (event) => this.walk(event));
    this.svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = this.svg.getBoundingClientRect();
      this.zoom(event.deltaY < 0 ? 1.12 : 1 / 1.12, event.clientX - left, event.clientY - top);
    }, { passive: false });
    for (const button of box.querySelectorAll("[data-zoom]")) {
      const { zoom } = button.dataset;
      button.addEventListener("click", () => (zoom === "fit" ? this.fit() : this.zoom(Number(zoom))));
    }
    new ResizeObserver(() => this.fit()).observe(this.svg.parentElement);
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.svg;
    const [xs, ys] = [this.nodes.map((node) => node.x), this.nodes.map((node) => node.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    this.scale = Math.min(1.6, (width - Math.min(200, width / 5)) / (right - left + 1), (height - 110) / (bottom - top + 1));
    this.x = width / 2 - (this.scale * (left + right)) / 2;
    this.y = height / 2 - (this.scale * (top + bottom)) / 2 - 10;
    this.draw();
  }

  zoom(factor, x = this.svg.clientWidth / 2, y = this.svg.clientHeight / 2) {
    const change = Math.max(0.1, Math.min(6, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.x = x - (x - this.x) * change;
    this.y = y - (y - this.y) * change;
    this.draw();
  }

  place(node) {
    return [this.x + node.x * this.scale, this.y + node.y * this.scale];
  }

  draw() {
    const size = Math.min(1, 0.45 + this.scale * 0.7);
    const taken = this.nodes.map((node) => [...this.place(node), ...Array(2).fill((node.type === "event" ? 4 : 10) * size)]);
    const isCovered = (box) => taken.some(([x, y, width, height]) => Math.abs(x - box[0]) < width + box[2] && Math.abs(y - box[1]) < height + box[3]);
    for (const node of this.nodes) {
      const [x, y] = this.place(node);
      node.drawn.setAttribute("transform", `translate(${x} ${y}) scale(${size})`);
      const [below, above] = [1, -1].map((side) => [x, y + side * LABEL_OFFSET * size, node.caption.length * 3 * size, 7 * size]);
      const label = isCovered(below) && !isCovered(above) ? above : below;
      const isCut = x < label[2] || x + label[2] > this.svg.clientWidth;
      const isCrowded = node.type === "event" || isCut || (node.type !== "repository" && (size < 0.8 || isCovered(label)));
      node.drawn.lastChild.setAttribute("y", 4 + (label === above ? -LABEL_OFFSET : LABEL_OFFSET));
      node.drawn.classList.toggle("crowded", isCrowded);
      if (!isCrowded) taken.push(label);
    }
    for (const { from, to, drawn } of this.edges) {
      const ends = [...this.place(from), ...this.place(to)];
      ["x1", "y1", "x2", "y2"].forEach((name, index) => drawn.setAttribute(name, ends[index]));
    }
  }

  select(chosen) {
    this.chosen = chosen;
    for (const node of this.nodes) {
      node.drawn.tabIndex = node === chosen ? 0 : -1;
      node.drawn.setAttribute("aria-pressed", node === chosen);
      node.drawn.classList.toggle("distant", node !== chosen && !chosen.neighbours.has(node));
    }
    const own = this.edges.filter(({ from, to }) => from === chosen || to === chosen);
    for (const edge of this.edges) edge.drawn.classList.toggle("near", own.includes(edge));
    const conflicts = own.filter(({ type }) => !(type in LENGTHS)).slice(0, 4);
    const told = ({ from, to, type }) => (from === chosen ? `It ${type} “${to.label}”` : `“${from.label}” ${type} it`);
    document.getElementById("details").replaceChildren(
      element("h2", {}, titleOf(chosen)),
      element("p", { class: "stored", dir: "auto" }, ...withCode(chosen.label)),
      ...(chosen.block_reason ? [element("p", { class: "reason" }, ...withCode(chosen.block_reason))] : []),
      ...conflicts.map((edge) => element("p", { class: "hint" }, ...withCode(told(edge)))),
      element("div", { class: "actions" }, ...linksOf(chosen)),
    );
  }

  drag(start) {
    const node = this.nodes.find((each) => each.drawn.contains(start.target));
    const gesture = new AbortController();
    let last = start;
    if (node) this.select(node);
    else for (const faded of this.scene.querySelectorAll(".distant")) faded.classList.remove("distant");
    addEventListener("pointermove", (event) => {
      if (event.pointerId !== start.pointerId) return;
      const [moved, scale] = node ? [node, this.scale] : [this, 1];
      moved.x += (event.clientX - last.clientX) / scale;
      moved.y += (event.clientY - last.clientY) / scale;
      last = event;
      if (node) {
        node.isPinned = true;
        tick(this.nodes, this.edges, 0.25, this.aspect);
      }
      this.draw();
    }, { signal: gesture.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => gesture.abort(), { signal: gesture.signal });
  }

  /** Arrow keys go to the nearest node that way, and Page Up and Down through all in turn. */
  walk(event) {
    const from = this.chosen;
    const [right, down] = DIRECTIONS[event.key] ?? [0, 0];
    const turn = { PageDown: 1, PageUp: -1 }[event.key];
    const ahead = (node) => (node.x - from.x) * right + (node.y - from.y) * down;
    const cost = (node) => 2 * Math.hypot(node.x - from.x, node.y - from.y) - ahead(node);
    if (event.key === "Enter") return document.querySelector("#details a")?.click();
    if (!turn && !(event.key in DIRECTIONS)) return;
    event.preventDefault();
    const next = turn
      ? this.nodes.at((this.nodes.indexOf(from) + turn) % this.nodes.length)
      : this.nodes.filter((node) => ahead(node) > 0).sort((a, b) => cost(a) - cost(b))[0];
    if (!next) return;
    const [x, y] = this.place(next);
    this.x += Math.max(40, Math.min(this.svg.clientWidth - 40, x)) - x;
    this.y += Math.max(40, Math.min(this.svg.clientHeight - 40, y)) - y;
    this.draw();
    next.drawn.focus({ preventScroll: true });
  }
}

const box = document.getElementById("graph");
if (box) new GraphView(box);
