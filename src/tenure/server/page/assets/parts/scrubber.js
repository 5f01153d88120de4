// The chart of how many facts held over time, which is also the slider that picks the moment.

import { fill, h, svg } from "../dom.js";
import { counted, day, minute, number } from "../format.js";

const DAY = 86_400_000;
const MOST_TICKS = 6;

/** `pick` is given a time, or nothing for now. */
export function createScrubber(pick) {
  let levels = [];
  const chart = h("div.chart");
  const grid = h("div.grid");
  const slider = h("input", { type: "range", min: 0, "aria-label": "Moment in time", oninput });
  const element = h("div.scrubber", chart, slider);
  const edge = (at) => Date.parse(levels.at(at).time);
  const isFine = () => edge(1) - edge(0) < DAY;

  /** Where a time lies on the axis, from 0 to 1. */
  const place = (time) => Math.min(Math.max((Date.parse(time) - edge(0)) / (edge(-1) - edge(0)), 0), 1);

  function describe() {
    const { time, facts } = levels[slider.value];
    const when = slider.value === slider.max ? "now" : isFine() ? minute(time) : day(time);
    slider.ariaValueText = `${when}, ${counted(facts, "fact")}`;
  }

  function oninput() {
    const { time } = levels[slider.value];
    describe();
    pick(slider.value === slider.max ? "" : isFine() ? `${time.slice(0, 16)}Z` : day(time));
  }

  function show(given, asOf) {
    levels = given;
    slider.max = levels.length - 1;
    if (document.activeElement !== slider) slider.value = Math.round(place(asOf) * slider.max);
    describe();
    const peak = Math.max(...levels.map((level) => level.facts));
    const steps = levels.map(({ facts }, at) => `H${at}V${100 - (facts / (peak || 1)) * 96}`).join("");
    const shape = (name) =>
      svg(
        `svg.${name}`,
        { viewBox: `0 0 ${slider.max} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
        svg("path.area", { d: `M0 100${steps}V100Z` }),
        svg("path.line", { d: `M0 100${steps}` }),
      );
    const marks = ticks(edge(0), edge(-1));
    const labels = marks.map(([time, label]) => h("span", { "--x": place(time) }, label));
    const legend = h("p.legend", `Facts in force, 0 to ${number(peak)}`);
    fill(chart, shape("later"), shape("earlier"), legend, h("div.ticks", { "aria-hidden": "true" }, labels));
    fill(
      grid,
      marks.map(([time]) => h("span", { "--x": place(time) })),
    );
  }

  return { element, grid, show, place };
}

/** Round times between two instants, with their labels: years, months, days or hours. */
function ticks(from, to) {
  const days = (to - from) / DAY;
  const [year, month, date] = day(new Date(from).toISOString()).split("-").map(Number);
  const [nth, format] =
    days > 900
      ? [(n) => Date.UTC(year + n, 0), { year: "numeric" }]
      : days > 80
        ? [(n) => Date.UTC(year, month - 1 + n), { month: "short", year: "numeric" }]
        : days > 3
          ? [(n) => Date.UTC(year, month - 1, date + n), { month: "short", day: "numeric" }]
          : [(n) => Date.UTC(year, month - 1, date, n), { timeStyle: "short", hourCycle: "h23" }];
  const margin = (to - from) * 0.05;
  const times = [];
  for (let n = 0; nth(n) < to - margin; n++) if (nth(n) > from + margin) times.push(new Date(nth(n)));
  const every = Math.ceil(times.length / MOST_TICKS);
  return times
    .filter((_, at) => at % every === 0)
    .map((time) => [time.toISOString(), time.toLocaleString("en", { ...format, timeZone: "UTC" })]);
}
