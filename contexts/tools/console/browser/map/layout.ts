// Lengths are in rem, so that the map grows with the text on a projector.

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

const HOST = { leastWidth: 8.5, mostWidth: 16, head: 2.2, detail: 1, padding: 0.45 };
const GAP = { least: 2.2, most: 9, rows: 3.2 };
const SLOT = { height: 1.8, pitch: 2.05 };
/** How far a route bends, so that the way there and the way back are two lines. */
const BOW = 0.9;
const CLEARANCE = 0.25;

/** Hosts stand in rows of a near square, with the short row first: three make a triangle with home at the top. */
export function placeHosts(count: number, width: number, slots: number, hasDetails: boolean): Box[] {
  const fitting = Math.max(2, Math.floor((width + GAP.least) / (HOST.leastWidth + GAP.least)));
  const columns = Math.min(fitting, Math.ceil(Math.sqrt(count)));
  const hostWidth = Math.min(
    HOST.mostWidth,
    (width - (columns - 1) * Math.max(GAP.least, width / 4 / columns)) / columns,
  );
  const gap = Math.min(GAP.most, (width - columns * hostWidth) / Math.max(1, columns - 1));
  const height = HOST.head + (hasDetails ? HOST.detail : 0) + slots * SLOT.pitch + HOST.padding / 2;
  const inFirstRow = count % columns || columns;
  return Array.from({ length: count }, (_, index) => {
    const row = Math.floor((index + columns - inFirstRow) / columns);
    const [column, inRow] = row === 0 ? [index, inFirstRow] : [(index - inFirstRow) % columns, columns];
    const left = (width - inRow * hostWidth - (inRow - 1) * gap) / 2;
    return { x: left + column * (hostWidth + gap), y: row * (height + GAP.rows), width: hostWidth, height };
  });
}

export function placeSlot(host: Box, slot: number, slots: number): Box {
  const y = host.y + host.height - HOST.padding / 2 - (slots - slot) * SLOT.pitch;
  return { x: host.x + HOST.padding, y, width: host.width - 2 * HOST.padding, height: SLOT.height };
}

/** An SVG path from the edge of one box to the edge of another. */
export function routeBetween(from: Box, to: Box): string {
  const [start, end] = [edgeOf(from, centreOf(to)), edgeOf(to, centreOf(from))];
  const length = Math.hypot(end.x - start.x, end.y - start.y) || 1;
  const aside = { x: ((end.y - start.y) / length) * BOW, y: ((start.x - end.x) / length) * BOW };
  const bend = { x: (start.x + end.x) / 2 + aside.x, y: (start.y + end.y) / 2 + aside.y };
  const [first, last] = [edgeOf(from, bend), edgeOf(to, bend)];
  return `M${first.x} ${first.y}Q${bend.x} ${bend.y} ${last.x} ${last.y}`;
}

function centreOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

function edgeOf(box: Box, towards: Point): Point {
  const centre = centreOf(box);
  const [dx, dy] = [towards.x - centre.x, towards.y - centre.y];
  const share = Math.min((box.width / 2 + CLEARANCE) / Math.abs(dx), (box.height / 2 + CLEARANCE) / Math.abs(dy));
  return { x: centre.x + dx * share, y: centre.y + dy * share };
}
