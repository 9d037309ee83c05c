import { h, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Sketch } from '../../../../../../lib/machine/sketch.ts';
import { layOut } from '../../../../drawing/layout.ts';
import { figureOf, type SvgElement } from '../../../../drawing/svg.ts';

/** A wider drawing, in pixels, gets most of the page. */
const NARROW = 500;
/** Below this it could not be read, and scrolls instead. */
const LEAST_SCALE = 0.6;

/** The drawing that `aglets draw` makes, in the console's colours. */
export function MachineDrawing({ sketch, state }: { sketch: Sketch; state?: string }): JSX.Element {
  const layout = useMemo(() => layOut(sketch), [JSON.stringify(sketch)]);
  const { width, height } = layout;
  const label = `The state machine of ${sketch.name}. Its states are ${sketch.states.map(({ name }) => name).join(', ')}.`;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class={width > NARROW ? 'drawing wide' : 'drawing'} tabIndex={0} role="img" aria-label={label}>
      <svg
        class="machine"
        aria-hidden="true"
        style={{ minWidth: `${width * LEAST_SCALE}px` }}
        viewBox={`-4 -4 ${width + 8} ${height + 8}`}
        width={width + 8}
      >
        {figureOf(layout, state).map(drawn)}
      </svg>
    </div>
  );
}

function drawn({ name, attributes, content }: SvgElement): JSX.Element {
  return h(name, attributes, typeof content === 'string' ? content : content.map(drawn));
}
