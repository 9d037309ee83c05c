import { expect } from 'chai';
import { ProxySettings } from '../../../atp/connections/proxy-settings.ts';

const proxyFor = (url: string, variables: Record<string, string>) =>
  new ProxySettings(variables).proxyFor(new URL(url));
const BOTH = { HTTP_PROXY: 'http://plain.test:3128', HTTPS_PROXY: 'secure.test:8080' };

describe('the proxy variables', () => {
  it('name a proxy for each scheme, and lower case wins', () => {
    expect(proxyFor('http://a.test/', BOTH)).to.include({ origin: 'http://plain.test:3128' });
    expect(proxyFor('https://a.test/', BOTH)).to.include({ origin: 'http://secure.test:8080' });
    expect(proxyFor('https://a.test/', { HTTP_PROXY: BOTH.HTTP_PROXY })).to.equal(undefined);
    expect(proxyFor('http://a.test/', { ...BOTH, http_proxy: ' http://me:p%40ss%@lower.test/ ' })).to.eql({
      origin: 'http://lower.test',
      variable: 'http_proxy',
      headers: { 'proxy-authorization': `Basic ${btoa('me:p@ss%')}` },
    });
  });

  it('never apply to loopback', () => {
    for (const host of ['localhost', 'app.localhost.', '127.8.0.1:81', '[::1]', '[::ffff:127.0.0.1]', '0.0.0.0'])
      expect(proxyFor(`http://${host}/`, BOTH), host).to.equal(undefined);
  });

  it('exempt names with those under them, ports, addresses and ranges', () => {
    const NO_PROXY = 'A.test, .b.test *.c.test,d.test:8080,10.0.0.0/8,192.168.*,fd00::1,[fd00::2]:81,<local>';
    const isExempt = (host: string) => !proxyFor(`http://${host}/`, { ...BOTH, NO_PROXY });
    const exempt = 'a.test www.a.test. b.test x.c.test d.test:8080 10.1.2.3 192.168.0.1 [fd00::1] [fd00::2]:81';
    expect(exempt.split(' ').filter((host) => !isExempt(host))).to.eql([]);
    expect('aa.test a.test.example d.test 11.1.2.3 [fd00::2]'.split(' ').filter(isExempt)).to.eql([]);
    expect(proxyFor('https://any.test/', { ...BOTH, no_proxy: '*' })).to.equal(undefined);
  });

  it('are named when malformed, without their passwords, for just the requests that they bear on', () => {
    for (const HTTPS_PROXY of [
      'socks5://me:hunter2@p.test',
      'http://me:hunter2#@p.test',
      'http://me:1/hunter2@p.test',
    ]) {
      expect(proxyFor('https://a.test/', { HTTPS_PROXY }))
        .to.have.property('fault')
        .that.includes('HTTPS_PROXY is not the address of an HTTP proxy')
        .and.does.not.include('hunter2');
      for (const url of ['http://a.test/', 'https://localhost/', 'https://b.test/'])
        expect(proxyFor(url, { HTTPS_PROXY, NO_PROXY: 'b.test' }), url).to.equal(undefined);
    }
    const unclear = { ...BOTH, no_proxy: '10.0.0.0/80,b.test' };
    expect(proxyFor('http://a.test/', unclear)).to.have.property('fault').that.includes('no_proxy holds "10.0.0.0/80"');
    expect(proxyFor('http://b.test/', unclear)).to.equal(undefined);
  });
});
