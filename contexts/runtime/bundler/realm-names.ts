// Names on which a bundle and the realm that runs it agree. The kernel imports this, so it imports nothing.

/** The names under which stack traces know the two scripts of a realm. */
export const KERNEL_FILE = 'aglets-kernel.js';
export const BUNDLE_FILE = 'aglet-bundle.js';

/** Names the symbol of the static method that `exposePrivateFields` adds. */
export const PRIVATE_FIELDS_KEY = 'aglets.privateFields';
