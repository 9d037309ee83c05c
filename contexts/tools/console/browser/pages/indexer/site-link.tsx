import type { JSX } from 'preact';
import { linkTo } from '../../live/location.ts';

export function SiteLink({ site }: { site: string }): JSX.Element {
  return (
    <a class="address" href={linkTo(['sites', site])}>
      {site}
    </a>
  );
}
