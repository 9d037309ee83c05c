import './hosting.css';
import type { JSX } from 'preact';
import { counted } from '../../../../../common/figures.ts';
import type { AuditedPage } from '../../../../../runtime/store/tables/audit-entry.ts';
import { WebLink } from '../../ui/text.tsx';

/** The pages of one digest, folded. */
export function PageList({ pages = [] }: { pages?: AuditedPage[] }): JSX.Element | null {
  if (pages.length === 0) return null;
  return (
    <details>
      <summary>{counted(pages.length, 'page')}</summary>
      <ul class="small page-list">
        {pages.map(({ url, change }) => (
          <li key={url}>
            {change} <WebLink url={url} />
          </li>
        ))}
      </ul>
    </details>
  );
}
