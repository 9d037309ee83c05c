import { expect } from 'chai';
import { systemResolver } from '../../../atp/addresses/private-addresses.ts';
import { ProxySettings } from '../../../atp/connections/proxy-settings.ts';
import { ProxyChooser } from '../../../atp/http/proxy-chooser.ts';

describe('a host behind a proxy', () => {
  it('is judged by the addresses that this machine finds for it, which it looks up once', async () => {
    const addresses: Record<string, string[]> = { 'mixed.test': ['192.0.2.1', '10.0.0.1'], 'odd.lan': ['192.0.2.1'] };
    const lookups: string[] = [];
    const resolve = async (name: string) => {
      lookups.push(name);
      return addresses[name].map((address) => ({ address, family: 4 }));
    };
    const chooser = new ProxyChooser(new ProxySettings({ HTTP_PROXY: 'proxy.test' }), { ...systemResolver, resolve });
    const hosts = ['10.0.0.1', '192.0.2.1', 'mixed.test', 'mixed.test', 'odd.lan'];
    const choices = await Promise.all(hosts.map((host) => chooser.choose(new URL(`http://${host}/`))));
    expect(choices.map((choice) => choice?.isPrivate)).to.eql([true, false, true, true, false]);
    expect(lookups).to.eql(['mixed.test', 'odd.lan']);
  });
});
