import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useEndInView } from '../../ui/use-end-in-view.ts';

interface Props {
  label: string;
  class: string;
  /** It changes whenever the content's end does. */
  end: unknown;
  /** Whether to go to the end even if the user has scrolled away from it. */
  insists: boolean;
  onScroll?(element: HTMLElement): void;
  children: ComponentChildren;
}

/** A region that scrolls, and keeps its end in view. */
export function Scroller({ label, class: className, end, insists, onScroll, children }: Props): JSX.Element {
  const region = useEndInView<HTMLElement>(end, insists);
  const report = (): void => onScroll?.(region.ref.current as HTMLElement);
  useLayoutEffect(() => void report(), [end]);
  const scrolled = (): void => {
    region.onScroll();
    report();
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={region.ref} class={`run-scroller ${className}`} aria-label={label} tabIndex={0} onScroll={scrolled}>
      {children}
    </section>
  );
}
