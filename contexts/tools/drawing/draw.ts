import { mermaidOf } from '../../../lib/machine/mermaid.ts';
import { suggestion } from '../../../lib/machine/near-name.ts';
import type { Sketch } from '../../../lib/machine/sketch.ts';
import { compileAglet } from '../../runtime/bundler/compile.ts';
import { sketchBundle } from './sketch-bundle.ts';

/** Draw the state machine in an aglet's file, with the state `current` lit. */
export async function drawFile(
  file: string,
  format: 'mermaid' | 'svg',
  current?: string,
): Promise<{ machine: Sketch; drawing: string }> {
  const machine = await sketchBundle(await compileAglet(file));
  if (!machine) throw new Error(`${file} has no state machine to draw: its default export must extend MachineAglet.`);
  const names = machine.states.map(({ name }) => name);
  if (current !== undefined && !names.includes(current)) {
    throw new Error(`"${current}" is not one of its states: ${names.join(', ')}${suggestion(current, names)}.`);
  }
  const draw = format === 'svg' ? (await import('./svg.ts')).svgOf : mermaidOf;
  return { machine, drawing: draw(machine, current) };
}
