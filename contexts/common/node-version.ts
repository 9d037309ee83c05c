/** The libraries that decode pages `require` ES modules, which 21 and 22.0 to 22.11 cannot, though they start well. */
export function checkNodeVersion(): void {
  if (process.features.require_module) return;
  throw new Error(
    `Aglets needs Node 20.19, 22.12, 24 or later, with require() of ES modules on. This is ${process.versions.node}, ` +
      'without it. Install a newer Node from https://nodejs.org/.',
  );
}
