const circle = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const paths = {
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  chart: "M4 4v16h16M9 16v-5M13.5 16V7M18 16v-3",
  gauge: "M5 19a9 9 0 1 1 14 0M12 14l4-5",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  flask: "M9 3h6M10 3v6l-5.5 10a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9V3M7 15h10",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  clock: circle + "M12 7.5V12l3 2",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5a7.5 5.5 0 0 1 15 0",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.2v.1",
  play: "M8 5.5v13l10.5-6.5z",
  history: "M3.5 12a8.5 8.5 0 1 0 2.7-6.2L3.5 8.5M3.5 4v4.5H8M12 8v4.3l2.8 1.7",
  terminal: "M3 5h18v14H3zM7 9.5l3 2.5-3 2.5M12.5 15H17",
  tag: "M4 4h8l8.5 8.5-8 8L4 12zM8.5 8.5v.1",
  dash: "M7 12h10",
  back: "M14.5 6l-6 6 6 6",
};

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(make("path")).setAttribute("d", paths[name]);
  return svg;
}
