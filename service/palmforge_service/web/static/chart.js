// Line charts in SVG.

import { h, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 300, 86, 24, 12, 52];
export const MOST_SERIES = 6;

/** Round values that cover a range. On a log axis, values are already powers of ten. */
function ticksOf(values, log) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  if (low === high) low -= Math.abs(low) / 20 || 1;
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = log ? 1 : [1, 2, 5, 10].map((each) => each * power).find((each) => (high - low) / each <= 5);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, place) =>
    Number(((first + place) * step).toPrecision(10)),
  );
}

const scale = (ticks, from, to) => (value) =>
  from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);
const text = (x, y, anchor, words, more) => svg("text", { x, y, "text-anchor": anchor, ...more }, words);

/** Each series is `{name, x: [...], y: [...]}`, and may have an interval for each point in `bars`. */
export function lineChart(series, { xLabel, yLabel, logX = false }) {
  const lines = series.map(({ x, y }) =>
    x
      .map((each, place) => [logX ? Math.log10(each) : each, y[place]])
      .filter((point) => point.every(Number.isFinite)),
  );
  const points = lines.flat();
  if (!points.length) return null;
  const xTicks = ticksOf(
    points.map(([x]) => x),
    logX,
  );
  const yTicks = ticksOf(
    [...points.map(([, y]) => y), ...series.flatMap(({ bars = [] }) => bars.flat())],
    false,
  );
  const floor = HEIGHT - BOTTOM;
  const [toX, toY] = [scale(xTicks, LEFT, WIDTH - RIGHT), scale(yTicks, floor, TOP)];
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    xTicks.map((tick) => [
      svg("line", { x1: toX(tick), x2: toX(tick), y1: TOP, y2: floor }),
      text(toX(tick), floor + 20, "middle", logX ? (tick ? `1e${tick}` : "1") : tick),
    ]),
    yTicks.map((tick) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: toY(tick), y2: toY(tick) }),
      text(LEFT - 8, toY(tick) + 4, "end", tick),
    ]),
    text((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 8, "middle", xLabel),
    text(-(TOP + floor) / 2, 14, "middle", yLabel, { transform: "rotate(-90)" }),
    series.map(({ x, bars = [] }, number) =>
      bars.map((bar, place) =>
        stroke(
          number,
          bar.map((y) => [toX(x[place]), toY(y)]),
        ),
      ),
    ),
    // The first point is doubled, so that a lone one shows as a dot.
    lines.map((line, number) =>
      stroke(
        number,
        [...line.slice(0, 1), ...line].map(([x, y]) => [toX(x), toY(y)]),
      ),
    ),
  );
  const legend = series.map(({ name }, number) =>
    h(
      "span",
      {},
      svg(
        "svg",
        { "aria-hidden": "true" },
        stroke(number, [
          [1, 4],
          [25, 4],
        ]),
      ),
      name,
    ),
  );
  return h(
    "figure",
    { class: "chart" },
    picture,
    series.length > 1 && h("figcaption", { class: "row" }, legend),
  );
}

const stroke = (number, points) =>
  svg("polyline", { class: `series-${number % MOST_SERIES}`, points: points.join(" ") });
