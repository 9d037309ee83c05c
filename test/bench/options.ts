/** What the `run` of each part of the benchmark is given. */
export interface BenchOptions {
  /** A site's folder before a release. Given together with `new`, or else a site is generated. */
  old?: string;
  new?: string;
  /** Where `mobility` writes its SVG plot. */
  plot?: string;
  /** For `cluster`: how many sites, and how many pages in all. */
  sites?: number;
  pages?: number;
  /** Small sizes, for trying the benchmark. */
  isQuick: boolean;
}
