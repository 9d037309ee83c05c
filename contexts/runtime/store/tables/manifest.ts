import type { AuditedPage } from './audit-entry.ts';

/** What a digest holds, as the host that packed it knows. It is stored with the post, as JSON. */
export interface Manifest {
  site: string;
  pages: AuditedPage[];
  /** Absent from a digest that was queued under format 1. */
  digest?: { epoch: number; seq: number; status: string };
}

export function readManifest(text: string | null): Manifest | undefined {
  return text === null ? undefined : JSON.parse(text);
}

export function writeManifest(manifest: Manifest | undefined): string | null {
  return manifest ? JSON.stringify(manifest) : null;
}
