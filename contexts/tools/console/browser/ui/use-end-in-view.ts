import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface EndInView<Box> {
  ref: RefObject<Box | null>;
  onScroll(): void;
}

const NEAR_END_PX = 24;

/**
 * Props for a box that scrolls to its end whenever `end` changes: always if it `insists`, and otherwise unless the
 * user has scrolled away.
 */
export function useEndInView<Box extends HTMLElement>(end: unknown, insists = false): EndInView<Box> {
  const ref = useRef<Box>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    const box = ref.current;
    if (box && (insists || isAtEnd.current)) box.scrollTop = box.scrollHeight;
  }, [end]);
  const onScroll = (): void => {
    const box = ref.current;
    if (box) isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
  };
  return { ref, onScroll };
}
