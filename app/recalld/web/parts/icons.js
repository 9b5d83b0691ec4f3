import { svg } from "../lib/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

// Strokes on a grid of 20.
const PATHS = {
  add: "M10 4v12M4 10h12",
  alert: `${circle(10, 10, 7.5)}M10 6v4.5M10 13.6v.1`,
  chats: "M3 4h14v9.5H9L5.5 17v-3.5H3z",
  check: "M4 10.5l4 4 8-9",
  close: "M5 5l10 10M15 5L5 15",
  correct: "M4 7h11l-3-3M16 13H5l3 3",
  data: "M3 4h14v4H3zM4.5 8v8h11V8M8.5 11h3",
  disputes: "M10 17v-6L5 4M10 11l5-7M4 7.5L5 4l3.6.8M16 7.5L15 4l-3.6.8",
  documents: "M5 2.5h6.5L15.5 6.5v11H5zM11.5 2.5v4h4M8 11h4.5M8 14h4.5",
  download: "M10 3v10M6 9l4 4 4-4M4 17h12",
  edit: "M3.5 16.5l1-4L13.5 3.5l3 3-9 9zM11.5 5.5l3 3",
  erase: "M3.5 6h13M8 6V3.5h4V6M5.5 6l.7 10.5h7.6l.7-10.5",
  forget: `${circle(10, 10, 7)}M5 5l10 10`,
  graph: `${circle(5, 6, 2.2)}${circle(15, 5, 2.2)}${circle(11, 15, 2.2)}M7.2 5.8l5.6-.6M6.2 7.9l3.6 5.2M14.2 7.1l-2.4 5.8`,
  memories: "M5 3h10v14l-5-3.5L5 17z",
  pin: "M7 3h6M8 3v5l-3 4h10l-3-4V3M10 12v5.5",
  profile: `${circle(10, 6.5, 3.2)}M3.8 17c.7-3 3-4.5 6.2-4.5s5.5 1.5 6.2 4.5`,
  query: `${circle(10, 10, 7.5)}M7.8 8a2.2 2.2 0 1 1 3.3 1.9c-.7.4-1.1.8-1.1 1.5M10 14v.1`,
  search: `${circle(9, 9, 5.5)}M13 13l4 4`,
  signOut: "M8 3.5H4v13h4M8.5 10H17M14 7l3 3-3 3",
  switch: "M6.5 7.5L10 4l3.5 3.5M6.5 12.5L10 16l3.5-3.5",
  undo: "M7 4L3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
  upload: "M10 13V3M6 7l4-4 4 4M4 17h12",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
