export const ENGINE_NAMES = ['aglets', 'aglets-opensearch', 'pagefind', 'meilisearch', 'meilisearch-split'] as const;
export const MANUAL_NAMES = ['octave', 'python', 'commons-math'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];
export type ManualName = (typeof MANUAL_NAMES)[number];

/** What the `run` of each part of the benchmark is given. */
export interface BenchOptions {
  /** A site's folder before a release. Given together with `new`, or else a site is generated. */
  old?: string;
  new?: string;
  /** For `host`: the site has heavy markup, as Sphinx writes it, and so other goals. */
  heavy?: boolean;
  /** Where `mobility` writes its SVG plot. */
  plot?: string;
  /** For `cluster` and `sites`: how many sites. */
  sites?: number;
  /** For `cluster`, `latency` and `mirror`: how many pages in all. */
  pages?: number;
  /** Where the release is built, where the manuals and the peers are, and where `latency` keeps its site and index. */
  keep: string;
  /** What `relevance` compares, and on what. */
  engines: EngineName[];
  manuals: ManualName[];
  /** For `framework`: only the measurements whose name and domain match. */
  only?: RegExp;
  /** Small sizes, for trying the benchmark. */
  isQuick: boolean;
}
