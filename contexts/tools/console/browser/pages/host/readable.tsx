import './hosting.css';
import type { JSX } from 'preact';
import type { OwnerUsage } from '../../../../../runtime/services/policy/public-types.ts';

type Reads = OwnerUsage['reads'];

/** The sites and paths that an owner may read. */
export function Readable({ sites, ...paths }: Reads): JSX.Element {
  if (sites.length === 0) return <>No site</>;
  return (
    <div class="readable">
      {sites === 'all' ? 'Every site' : sites.map((url) => <div key={url}>{url}</div>)}
      <div class="muted small">
        <PathLimits {...paths} />
      </div>
    </div>
  );
}

export function PathLimits({ paths = 'all', excludePaths = [] }: Partial<Omit<Reads, 'sites'>>): JSX.Element {
  return (
    <>
      {paths !== 'all' && <p>{paths.length > 0 ? `Only ${paths.join(', ')}` : 'No page'}</p>}
      {excludePaths.length > 0 && <p>Not {excludePaths.join(', ')}</p>}
    </>
  );
}
