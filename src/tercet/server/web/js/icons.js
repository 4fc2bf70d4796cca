// One path for each icon, on a grid of 24.

export const ICONS = {
  ask: "M4 5h16v11H10l-4 4v-4H4z",
  chart: "M5 20v-8M12 20V4M19 20V9",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  expand: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
  folder: "M3 5h6l2 3h10v11H3z",
  keyboard: "M2 6h20v12H2zM6 10h.1M10 10h.1M14 10h.1M18 10h.1M8 14h8",
  link: "M9 15l6-6M11 6l1-1a4.9 4.9 0 0 1 7 7l-1 1M13 18l-1 1a4.9 4.9 0 0 1-7-7l1-1",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  moon: "M20 14A8 8 0 1 1 10 4a6.5 6.5 0 0 0 10 10z",
  note: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 11v5M12 8h.01",
  pencil: "M4 20l1-4L16 5l3 3L8 19z",
  plus: "M12 5v14M5 12h14",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4 4",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6L19 19M5 19l1.4-1.4M17.6 6.4L19 5",
  table: "M4 5h16v14H4zM4 10h16M10 5v14",
  text: "M4 6h16M4 12h16M4 18h10",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
};
