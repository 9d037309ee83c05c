export type { HostOptions, NetworkOptions } from './options.ts';
export type { StandInPage, StandInWeb } from './stand-in-web.ts';
export type { TestHost } from './test-host.ts';
export { type NetworkEvent, TestNetwork } from './test-network.ts';
