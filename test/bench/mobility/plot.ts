import { type LinkTerms, USUAL_LINK } from '../contest/link.ts';

export interface Timing {
  link: LinkTerms;
  /** For each entrant. */
  seconds: number[];
}

interface Panel {
  title: string;
  left: number;
  varied: keyof LinkTerms;
  fixed: keyof LinkTerms;
  scale(value: number): number;
}

const SIZE = { width: 760, height: 330 };
const AREA = { width: 300, top: 50, bottom: 270 };
const MOST_GRID_LINES = 6;
/** Okabe and Ito's colours, and dashes for print. */
const STROKES = ['stroke="#d55e00"', 'stroke="#0072b2"', 'stroke="#009e73" stroke-dasharray="5 3"'];
const PANELS: Panel[] = [
  {
    title: `One-way delay in ms, at ${USUAL_LINK.megabits} Mbit/s`,
    left: 60,
    varied: 'delayMs',
    fixed: 'megabits',
    scale: (value) => value,
  },
  {
    title: `Mbit/s (logarithmic), at ${USUAL_LINK.delayMs} ms`,
    left: 430,
    varied: 'megabits',
    fixed: 'delayMs',
    scale: Math.log,
  },
];

/** An SVG of each entrant's time against delay, and against bandwidth. */
export function plot(names: string[], timings: Timing[]): string {
  const longest = Math.max(...timings.flatMap(({ seconds }) => seconds));
  const step = Math.ceil(longest / MOST_GRID_LINES);
  const ticks = Array.from({ length: Math.ceil(longest / step) + 1 }, (_, number) => number * step);
  const legend = names.flatMap((name, place) => {
    const left = 260 + 160 * place;
    return [`<path d="M${left} 20h24" stroke-width="2" ${STROKES[place]}/>`, text(left + 30, 24, name, 'start')];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${SIZE.width} ${SIZE.height}" font-family="sans-serif" font-size="13">`,
    '<title>Seconds to the first index</title>',
    '<rect width="100%" height="100%" fill="white"/>',
    text(24, 24, 'Seconds to the first index', 'start'),
    ...legend,
    ...PANELS.flatMap((panel) => draw(panel, timings, ticks)),
    '</svg>\n',
  ].join('\n');
}

function draw({ title, left, varied, fixed, scale }: Panel, timings: Timing[], ticks: number[]): string[] {
  const shown = timings
    .filter(({ link }) => link[fixed] === USUAL_LINK[fixed])
    .sort((one, other) => one.link[varied] - other.link[varied]);
  const places = shown.map(({ link }) => scale(link[varied]));
  const span = Math.max(...places) - places[0] || 1;
  const xs = places.map((place) => Math.round(left + (AREA.width * (place - places[0])) / span));
  const y = (seconds: number): number =>
    Math.round(AREA.bottom - ((AREA.bottom - AREA.top) * seconds) / Math.max(...ticks));
  const curves = STROKES.flatMap((stroke, entrant) => {
    const points = shown.map(({ seconds }, column) => [xs[column], y(seconds[entrant])]);
    return [
      `<polyline points="${points.join(' ')}" fill="none" stroke-width="2" ${stroke}/>`,
      ...points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3" fill="white" ${stroke}/>`),
    ];
  });
  return [
    ...ticks.map((tick) => `<path d="M${left} ${y(tick)}h${AREA.width}" stroke="#ddd"/>`),
    ...ticks.map((tick) => text(left - 10, y(tick) + 4, tick, 'end')),
    ...shown.map(({ link }, column) => text(xs[column], AREA.bottom + 20, link[varied], 'middle')),
    text(left + AREA.width / 2, AREA.bottom + 44, title, 'middle'),
    ...curves,
  ];
}

function text(x: number, y: number, words: string | number, anchor: 'start' | 'middle' | 'end'): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;
}
