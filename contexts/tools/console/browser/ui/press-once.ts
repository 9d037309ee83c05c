// The second half of a double click, or a repeated Enter, would act again: on the same button, or on whatever has
// taken its place, such as the next row's or a dialog's. So such a press is dropped before any control sees it.

const REPEAT_MS = 500;

/** The latest press, unless something else has been typed since. */
let last: { control: Element; at: number; isByKey: boolean } | undefined;
let isEnterHeld = false;

export function dropRepeatedPresses(): void {
  addEventListener('click', onPress, true);
  addEventListener('keydown', onKey, true);
  addEventListener('keyup', onKey, true);
  addEventListener('input', forget, true);
}

/** Enter in a field comes here too, as a click on its form's button. */
function onPress(event: MouseEvent): void {
  const control = (event.target as Element).closest('button, a, summary');
  if (!control || control.hasAttribute('data-repeats')) return;
  const press = { control, at: event.timeStamp, isByKey: event.detail === 0 };
  // A touch screen may not count its taps. Buttons that ask the server have `aria-busy`.
  const isSameAction = control === last?.control && control.hasAttribute('aria-busy');
  const isSoon = last && press.at - last.at < REPEAT_MS && (isSameAction || (press.isByKey && last.isByKey));
  last = press;
  if (!isSoon && event.detail < 2 && !(press.isByKey && isEnterHeld)) return;
  event.preventDefault();
  event.stopPropagation();
}

function onKey({ type, key, repeat }: KeyboardEvent): void {
  isEnterHeld = key === 'Enter' && repeat;
  if (type === 'keydown' && key !== 'Enter' && key !== ' ') forget();
}

function forget(): void {
  last = undefined;
}
