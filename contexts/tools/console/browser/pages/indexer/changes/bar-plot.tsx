import 'uplot/dist/uPlot.min.css';
import './bar-plot.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { DAY_MS } from '../../../../../../../lib/time-units.ts';
import { useCell } from '../../../live/cell.ts';
import { isDark } from '../../../ui/theme.ts';

interface Series {
  name: string;
  /** A variable of the theme, such as `--series-1`. */
  colour: string;
  values: number[];
}

interface BarPlotProps {
  title: string;
  /** When each step begins, in milliseconds. */
  times: number[];
  stepMs: number;
  /** They are stacked, the first at the bottom. */
  series: Series[];
  format(value: number): string;
  /** The distances that the lines of its grid may have. */
  ticks: number[];
}

const HEIGHT = 200;
const NOWHERE = -1;
const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'short', hourCycle: 'h23' });
const DATE = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });

export function formatMoment(time: number): string {
  return `${DATE.format(time)}, ${CLOCK.format(time)}`;
}

/** Bars over time. The legend has the totals, or the figures of the bar under the pointer. */
export function BarPlot(props: BarPlotProps): JSX.Element {
  const { title, times, stepMs, series, format } = props;
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(undefined);
  const [pointed, setPointed] = useState(NOWHERE);
  const theme = useCell(isDark);

  useLayoutEffect(() => {
    const element = frame.current as HTMLElement;
    const made = new uPlot(optionsFor(props, element, setPointed), dataOf(props), element);
    const resizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    plot.current = made;
    return () => {
      resizes.disconnect();
      made.destroy();
    };
  }, [theme, stepMs]);
  useLayoutEffect(() => plot.current?.setData(dataOf(props)), [times, series]);

  const totals = series.map(({ name, values }) => `${format(sumOf(values))} ${name}`);
  const pointedAt = times[pointed];
  return (
    <figure class="bar-plot">
      <figcaption>
        <h3>
          {title}{' '}
          <span class="muted small">{pointedAt === undefined ? 'in all' : `from ${formatMoment(pointedAt)}`}</span>
        </h3>
        <ul class="row small">
          {series.map(({ name, colour, values }) => (
            <li key={name}>
              <span class="swatch" style={{ background: `var(${colour})` }} />
              <strong>{format(values[pointed] ?? sumOf(values))}</strong> {name}
            </li>
          ))}
        </ul>
      </figcaption>
      <div
        ref={frame}
        class="plot-frame"
        role="img"
        aria-label={`${title} since ${formatMoment(times[0] ?? 0)}: ${totals.join(', ')}`}
      />
    </figure>
  );
}

function sumOf(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Each series is drawn as the sum up to it, the tallest first. */
function dataOf({ times, stepMs, series }: BarPlotProps): uPlot.AlignedData {
  const heights = series.map((_, top) =>
    times.map((_time, step) => sumOf(series.slice(0, top + 1).map(({ values }) => values[step] ?? 0)) || null),
  );
  return [times.map((time) => time + stepMs / 2), ...heights.reverse()];
}

function optionsFor(
  { stepMs, series, format, ticks }: BarPlotProps,
  element: HTMLElement,
  onPoint: (index: number) => void,
): uPlot.Options {
  const style = getComputedStyle(element);
  const variable = (name: string): string => style.getPropertyValue(name);
  const axis = { stroke: variable('--muted'), font: `12px ${style.fontFamily}`, ticks: { show: false } };
  const line = { stroke: variable('--line'), width: 1 };
  return {
    width: element.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { range: (_plot, first, last) => [first - stepMs / 2, last + stepMs / 2] },
      y: { range: (_plot, _least, most) => [0, Math.max(most ?? 0, 4) * 1.1] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 64,
        grid: { show: false },
        values: (_plot, times, _axis, _space, apartMs) =>
          times.map((time) => (apartMs < DAY_MS && CLOCK.format(time) !== '00:00' ? CLOCK : DATE).format(time)),
      },
      { ...axis, size: 66, space: 36, grid: line, incrs: ticks, values: (_plot, values) => values.map(format) },
    ],
    series: [
      {},
      ...series.toReversed().map(({ colour }) => ({
        fill: variable(colour),
        width: 0,
        points: { show: false },
        paths: uPlot.paths.bars?.({ size: [0.75, 40] }),
      })),
    ],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? NOWHERE)] },
  };
}
